"""Why `auto` gave a tag: the facts that are true of it, the weightiest first."""

from collections.abc import Mapping

from picturable.systems.auto.candidates import Candidate

MAX_REASONS = 3
# One mention within about 50 tokens of the picture has this nearness.
MIN_NEARNESS = 0.47
# A word with this rarity is in one text of twenty.
MIN_RARITY = 1.4
MAX_FIRST_PLACE = 0.15


def reasons_for(candidate: Candidate, values: Mapping[str, float], has_position: bool) -> list[str]:
    count = len(candidate.in_text)
    facts = {
        "in the title": candidate.in_title,
        "near the picture": has_position and values["near"] >= MIN_NEARNESS,
        f"{count} times in the text": count > 1,
        "a name": values["name"] >= 0.5,
        "shares a word with the title": values["title"] > 0 and not candidate.in_title,
        "early in the text": values["first place"] <= MAX_FIRST_PLACE,
        "has a rare word" if values["phrase"] else "a rare word": values["rarity"] >= MIN_RARITY,
    }
    reasons = [fact for fact, is_true in facts.items() if is_true]
    return reasons[:MAX_REASONS] or ["once in the text"]

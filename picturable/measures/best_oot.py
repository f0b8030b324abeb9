"""Best and out-of-ten, with their mode variants (Leong et al., section 4)."""

from collections.abc import Sequence

from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.measures.matching import Guesses
from picturable.measures.votes import Tally, Votes
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH, language_code

OOT_GUESSES = 10
MEASURES = [
    f"{prefix}_{name}" for prefix in ("best", "oot") for name in ("p", "r", "mode_p", "mode_r")
]


def best(votes: Votes, guesses: Sequence[str], language: str = ENGLISH) -> float:
    """The share of all votes that went to the guesses, divided by the number of guesses."""
    key = Key(language_code(language))
    return _best(Guesses(Tally(votes, key), guesses), None)


def oot(votes: Votes, guesses: Sequence[str], language: str = ENGLISH) -> float:
    """The share of all votes that went to the first ten distinct guesses."""
    key = Key(language_code(language))
    return _share(Guesses(Tally(votes, key), guesses, most=OOT_GUESSES), OOT_GUESSES)


def count(guesses: Guesses, best_guesses: int | None) -> Counts:
    mode, is_attempted = guesses.gold.mode, bool(guesses.keys)
    return {
        "items": 1,
        "attempted": int(is_attempted),
        "mode_items": int(mode is not None),
        "mode_attempted": int(mode is not None and is_attempted),
        "best": _best(guesses, best_guesses),
        "best_mode": guesses.credit_for(mode, 1),
        "oot": _share(guesses, OOT_GUESSES),
        "oot_mode": guesses.credit_for(mode, OOT_GUESSES),
    }


def fractions(columns: Columns) -> dict[str, Fraction]:
    """Returns the best and oot measures. The mode measures are left out if no item has a mode."""
    measures = {}
    for name in ("best", "oot"):
        measures[f"{name}_p"] = Fraction.of(columns, name, "attempted")
        measures[f"{name}_r"] = Fraction.of(columns, name, "items")
        if any(columns["mode_items"]):
            measures[f"{name}_mode_p"] = Fraction.of(columns, f"{name}_mode", "mode_attempted")
            measures[f"{name}_mode_r"] = Fraction.of(columns, f"{name}_mode", "mode_items")
    return measures


def _best(guesses: Guesses, k: int | None) -> float:
    return _share(guesses, k) / len(guesses.keys[:k]) if guesses.keys else 0.0


def _share(guesses: Guesses, k: int | None) -> float:
    votes = guesses.gold.counts
    won = sum(votes[tag] * hit.credit for tag, hit in guesses.hits(k, by_votes=True).items())
    return won / votes.total() if won else 0.0

"""Why `auto` gave a tag, in words that help someone to decide whether to keep it."""

from picturable.systems.auto.candidates import Mention
from picturable.systems.auto.keywords.candidate import KeywordCandidate

SEEN = "seen in the picture"
MIN_MATCH_OF_A_SEEN_WORD = 2
WORDS_AROUND = 4


def reasons_for(word: KeywordCandidate) -> list[str]:
    is_seen = word.match is not None and word.match >= MIN_MATCH_OF_A_SEEN_WORD
    reasons = [SEEN] if is_seen else []
    if word.in_title:
        reasons.append("in the title")
    elif word.in_text:
        reasons.append(f"“{_in_context(word.in_text[0])}”")
    elif word.narrower and not is_seen:
        reasons.append(f"broader than {word.narrower}")
    return reasons or ["suits the picture"]


def _in_context(mention: Mention) -> str:
    """Returns the mention with a few words of its own sentence on each side."""
    source, first, end = mention.source, mention.position, mention.position + len(mention.tokens)
    start = max(first - WORDS_AROUND, 0)
    near = source.tokens[start : end + WORDS_AROUND]
    sentences = {token.sentence for token in mention.tokens}
    kept = [token for token in near if token.sentence in sentences]
    is_cut_before = start > 0 and source.tokens[start - 1].sentence in sentences
    is_cut_after = any(
        token.sentence in sentences for token in source.tokens[end + WORDS_AROUND :][:1]
    )
    words = " ".join(source.text[kept[0].start : kept[-1].end].split())
    return f"{'…' if is_cut_before else ''}{words}{'…' if is_cut_after else ''}"

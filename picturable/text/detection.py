"""Detecting the language of a text that does not state it."""

from collections.abc import Sequence
from functools import cache

from picturable.errors import Refusal
from picturable.text.languages import ENGLISH, LANGUAGES, language_code

SAMPLE_LENGTH = 2000
# A few words fit many languages by chance. So another language must beat the expected one by this
# much log-likelihood, and a language with no model must beat those with one by as much again.
MARGIN = 30
MIN_CHARACTERS = 25


def detect_languages(texts: Sequence[str], expected: str = ENGLISH) -> list[str]:
    """Detects each text's language. A text too short to tell takes the language of the others."""
    share = max(SAMPLE_LENGTH // max(len(texts), 1), 1)
    expected = detect_language(" ".join(text[:share] for text in texts), expected)
    return [detect_language(text, expected) for text in texts]


def detect_language(text: str, expected: str = ENGLISH) -> str:
    import py3langid  # Its model takes most of a second to load.

    scores: dict[str, float] = {}
    words = text[:SAMPLE_LENGTH].split()
    sample = " ".join(words).lower() if text.isupper() else " ".join(words)
    # A few words in plain Latin letters are never evidence enough for a language with no model.
    is_scant = len(sample) < MIN_CHARACTERS and sample.isascii()
    for label, score in py3langid.rank(sample):
        if (code := _code_of(label)) and (code in (*LANGUAGES, expected) or not is_scant):
            handicap = 0 if code == expected else MARGIN if code in LANGUAGES else 2 * MARGIN
            scores.setdefault(code, score - handicap)
    return max(scores, key=scores.__getitem__) if any(map(str.isalpha, text)) else expected


@cache
def _code_of(label: str) -> str | None:
    try:
        return language_code(label)
    except Refusal:
        return None  # The detector also knows dialects that have no two-letter code.

"""Keys are the forms in which tags are compared: `Trains` = `train`, `women` = `woman`."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import Stemmer

KEY_VERSION = 1
"""Raise this whenever `key` changes for any spelling. Stored scores are then computed afresh."""

_APOSTROPHES = str.maketrans("‘’ʼ", "'''", "\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}")
_WORD_BREAK = re.compile(r"[\s_\-‐-―]+")
# + and # are not stripped, because they distinguish C++ and C# from C.
_EDGE_PUNCTUATION = "'\"“”«».,;:!?()[]{}"


@lru_cache(maxsize=200_000)
def key(spelling: str) -> str:
    """Returns the form in which a tag is compared: the Snowball stem of each word's lemma.

    A key does not depend on context, so it is the same for gold standards, built-in systems and
    uploads. A spelling that is only punctuation has the empty key.
    """
    folded = unicodedata.normalize("NFKC", spelling).casefold().translate(_APOSTROPHES)
    words = (word.strip(_EDGE_PUNCTUATION) for word in _WORD_BREAK.split(folded))
    # A stemmer must not be shared between threads, and is cheap to make.
    stemmer = Stemmer.Stemmer("english")
    return " ".join(stemmer.stemWord(lemma(word.removesuffix("'s"))) for word in words if word)


def lemma(word: str) -> str:
    import simplemma  # simplemma is slow to import, and many commands never need it.

    return simplemma.lemmatize(word, lang="en").casefold()


def distinct(spellings: Iterable[str], most: int | None = None) -> dict[str, str]:
    """Maps each key to its first spelling, in order of appearance, for up to `most` keys."""
    firsts: dict[str, str] = {}
    for spelling in spellings:
        if spelling_key := key(spelling):
            firsts.setdefault(spelling_key, spelling)
            if len(firsts) == most:
                break
    return firsts

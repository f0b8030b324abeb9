"""Collocation candidates: the stretches of a text that may be one tag (Leong et al., section 3)."""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from picturable.text.analysis import Analysis, Span, Token
from picturable.text.indexes.hashes import hash_of, places_in
from picturable.text.phrases import MAX_WORDS
from picturable.text.profiles import CONTENT_WORDS, is_meaningful

_WORD_BREAK = re.compile(r"[\s_\-‐-―]+")
_QUALIFIER = re.compile(r"\([^()]*\)\s*$")
_EDGE_POS = CONTENT_WORDS | {"NUM", "X"}


class Lexicon:
    """Wikipedia's titles and surface forms of two to seven words.

    The lexicon stores the phrases' sorted 64-bit hashes, which take eight bytes a phrase and are
    memory-mapped and shared by all processes. With 20 million phrases, one look-up in 10^12 is a
    false match.
    """

    FILE_NAME = "phrases.npy"

    def __init__(self, hashes: NDArray[np.uint64]) -> None:
        self._hashes = hashes

    def __len__(self) -> int:
        return len(self._hashes)

    @classmethod
    def of(cls, titles: Iterable[str]) -> Self:
        known = np.empty(0, np.uint64)
        new = array("Q")
        for title in titles:
            words = _title_words(title)
            if 2 <= len(words) <= MAX_WORDS:
                new.append(hash_of(" ".join(words)))
            # A dump repeats its anchors many times over, so repeats are dropped along the way.
            if len(new) > max(len(known), 1_000_000):
                known, new = np.union1d(known, new), array("Q")
        return cls(np.union1d(known, new))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(np.load(folder / cls.FILE_NAME, mmap_mode="r"))

    def save(self, folder: Path) -> None:
        np.save(folder / self.FILE_NAME, self._hashes)

    def find(self, analysis: Analysis) -> list[Span]:
        spans = [
            Span(words[0].start, words[-1].end)
            for words in _ngrams(analysis)
            if _is_tag_like(analysis, words)
        ]
        places = places_in(
            self._hashes, (" ".join(_words(analysis.spelling(span))) for span in spans)
        )
        return [span for span, place in zip(spans, places, strict=True) if place >= 0]


def is_phrase(title: str) -> bool:
    """Whether a lexicon would keep this title."""
    return 2 <= len(_title_words(title)) <= MAX_WORDS


def _title_words(title: str) -> list[str]:
    # "Mercury (planet)" is written "Mercury" in a text.
    return _words(_QUALIFIER.sub("", title))


def _ngrams(analysis: Analysis) -> Iterator[list[Token]]:
    """Yields every sequence of two to seven consecutive words within one line."""
    words = list(filter(analysis.is_word, analysis.tokens))
    for first, word in enumerate(words):
        for last in range(first + 1, min(first + MAX_WORDS, len(words))):
            if analysis.text.find("\n", word.end, words[last].start) >= 0:
                break
            yield words[first : last + 1]


def _is_tag_like(analysis: Analysis, words: list[Token]) -> bool:
    """Whether a sequence of words could be a tag.

    Wikipedia has titles such as "It Was" and "The First", which are not tags in running text. A
    function word may begin or end a phrase only as part of a name, as in "The Hague" or "vitamin
    A".
    """
    first, last = words[0], words[-1]
    follows_a_word = analysis.text[max(0, first.start - 2) : first.start].rstrip(" ")[-1:].isalnum()
    begins_name = follows_a_word and analysis.spelling(first).istitle() and first.pos != "PRON"
    ends_name = last.sentence == first.sentence and analysis.spelling(last).istitle()
    return (
        (first.pos in _EDGE_POS or begins_name)
        and (last.pos in _EDGE_POS or ends_name)
        and any(is_meaningful(analysis, word) for word in words)
    )


def _words(phrase: str) -> list[str]:
    """Splits a phrase into words, ignoring case and hyphens.

    Other punctuation is kept, so "York, city" does not match "York City".
    """
    folded = unicodedata.normalize("NFKC", phrase).casefold().replace("’", "'")
    return _WORD_BREAK.sub(" ", folded).strip(" .").split()

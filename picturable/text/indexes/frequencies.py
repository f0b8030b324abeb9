"""How rare a word is: the `frequencies` kind of knowledge."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from picturable.text.keys import Key
from picturable.text.languages import ENGLISH
from picturable.text.lemmas import likeliest_lemma

TOKENS_PER_DOCUMENT = 500
MIN_FREQUENCY = 1e-8
_WORDFREQ_NAMES = {"bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}
# wordfreq splits these languages with libraries of its own, but a token needs no splitting.
_LOOKED_UP_WHOLE = ("ja", "ko", "zh")


@lru_cache(maxsize=100_000)
def general_idf(spelling: str, language: str = ENGLISH) -> float:
    """A word's inverse document frequency in the language at large, from wordfreq.

    wordfreq counts tokens, so the share of documents that contain a word is estimated. In a
    language that it lacks, all words are equally rare.
    """
    forms = {spelling.casefold(), likeliest_lemma(spelling.casefold(), language)}
    frequency = max(MIN_FREQUENCY, *(word_frequency(form, language) for form in forms))
    return -math.log(1 - (1 - frequency) ** TOKENS_PER_DOCUMENT)


def word_frequency(word: str, language: str) -> float:
    """The share of the language's running words that are this lower-case form."""
    import wordfreq

    name = _WORDFREQ_NAMES.get(language, language)
    if name not in _wordfreq_languages():
        return 0
    if name in _LOOKED_UP_WHOLE:
        return wordfreq.get_frequency_dict(name).get(word, 0)
    return wordfreq.word_frequency(word, name)


@cache
def _wordfreq_languages() -> frozenset[str]:
    import wordfreq

    return frozenset(wordfreq.available_languages())


@dataclass(frozen=True)
class DocumentCounts:
    """The number of documents in a collection that contain each key."""

    FILE_NAME = "frequencies.json"

    total: int
    containing: Mapping[str, int]
    key: Key = Key()

    @classmethod
    def of(cls, documents: Iterable[Iterable[str]]) -> Self:
        """Counts documents, each of which is given as its keys."""
        total, containing = 0, Counter[str]()
        for keys in documents:
            total += 1
            containing.update(set(keys))
        return cls(total, containing)

    @classmethod
    def load(cls, folder: Path, key: Key = Key()) -> Self:
        return cls(**json.loads((folder / cls.FILE_NAME).read_bytes()), key=key)

    def save(self, folder: Path) -> None:
        counts = {"total": self.total, "containing": self.containing}
        (folder / self.FILE_NAME).write_text(json.dumps(counts))

    def idf(self, spelling: str) -> float:
        """Inverse document frequency: positive, and finite for a word that was never seen."""
        return math.log((self.total + 1) / (self.containing.get(self.key(spelling), 0) + 0.5))

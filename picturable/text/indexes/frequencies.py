"""How rare a word is: the `frequencies` kind of knowledge."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol, Self

from picturable.text.keys import key, lemma


class Frequencies(Protocol):
    def idf(self, spelling: str) -> float:
        """Inverse document frequency: positive, and finite for a word that was never seen."""


class GeneralEnglish:
    """The default source of frequencies, from wordfreq.

    wordfreq counts tokens, so the share of documents that contain a word is estimated.
    """

    TOKENS_PER_DOCUMENT = 500
    MIN_FREQUENCY = 1e-8

    def idf(self, spelling: str) -> float:
        from wordfreq import word_frequency

        forms = {spelling.casefold(), lemma(spelling.casefold())}
        frequency = max(word_frequency(form, "en", minimum=self.MIN_FREQUENCY) for form in forms)
        share_of_documents = 1 - (1 - frequency) ** self.TOKENS_PER_DOCUMENT
        return -math.log(share_of_documents)


class DocumentCounts:
    """The number of documents in a collection that contain each key."""

    FILE_NAME = "frequencies.json"

    def __init__(self, total: int, containing: Mapping[str, int]) -> None:
        self.total = total
        self.containing = containing

    @classmethod
    def of(cls, documents: Iterable[Iterable[str]]) -> Self:
        total, containing = 0, Counter[str]()
        for spellings in documents:
            total += 1
            containing.update(set(map(key, spellings)))
        return cls(total, containing)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / cls.FILE_NAME).read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / self.FILE_NAME).write_text(json.dumps(vars(self)))

    def idf(self, spelling: str) -> float:
        return math.log((self.total + 1) / (self.containing.get(key(spelling), 0) + 0.5))

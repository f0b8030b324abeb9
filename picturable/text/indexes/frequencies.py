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
    """The starter source. wordfreq counts tokens, so the share of documents is estimated."""

    DOCUMENT_LENGTH = 500
    RAREST = 1e-8

    def idf(self, spelling: str) -> float:
        from wordfreq import word_frequency

        forms = {spelling.casefold(), lemma(spelling.casefold())}
        frequency = max(word_frequency(form, "en", minimum=self.RAREST) for form in forms)
        share_of_documents = 1 - (1 - frequency) ** self.DOCUMENT_LENGTH
        return -math.log(share_of_documents)


class DocumentCounts:
    """In how many documents of a collection each key occurs."""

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

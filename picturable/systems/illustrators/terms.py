"""Texts as tf*idf vectors, for the illustrators that compare them."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from picturable.sparse import sparse_rows
from picturable.systems.base import Training
from picturable.systems.illustrators.base import keys_of
from picturable.systems.store import Store

Terms = Sequence[str]


class DocumentFrequencies(NamedTuple):
    """The number of texts in a collection, and the number of them that contain each term."""

    texts: int
    containing: Mapping[str, int]

    @classmethod
    def of(cls, texts: Iterable[Terms]) -> Self:
        sets = list(map(dict.fromkeys, texts))
        return cls(len(sets), Counter(term for terms in sets for term in terms))

    @classmethod
    def in_training(cls, training: Training, store: Store) -> Self:
        """Counts words and pairs of adjacent words in the training texts and captions."""

        def build(folder: Path) -> None:
            texts = (terms for pair in training_terms(training) for terms in pair if terms)
            frequencies = cls.of([*words, *pairs_of(words)] for words in texts)
            (folder / "spread.json").write_text(json.dumps(frequencies))

        folder = store.model(f"spread-{training.items}", build)
        return cls(*json.loads((folder / "spread.json").read_bytes()))


class Index:
    """The tf*idf vectors of a set of texts, against which other texts are compared.

    idf is counted over the indexed texts and `background` together.
    """

    def __init__(
        self, texts: Sequence[Terms], background: DocumentFrequencies | None = None
    ) -> None:
        self._frequencies = [DocumentFrequencies.of(texts), *filter(None, [background])]
        self._size = sum(counts.texts for counts in self._frequencies)
        self._numbers = {
            term: number for number, term in enumerate(self._frequencies[0].containing)
        }
        self.rarities = np.array(list(map(self._idf, self._numbers)))
        self.matrix = sparse_rows(map(self._weights, texts), self._numbers, float)

    def vector(self, terms: Terms) -> NDArray[np.float64]:
        vector = np.zeros(len(self._numbers))
        for term, weight in self._weights(terms).items():
            if term in self._numbers:
                vector[self._numbers[term]] = weight
        return vector

    def cosines(self, terms: Terms) -> NDArray[np.float64]:
        return np.asarray(self.matrix @ self.vector(terms))

    def _idf(self, term: str) -> float:
        containing = sum(counts.containing.get(term, 0) for counts in self._frequencies)
        return 1 + math.log((self._size + 1) / (containing + 1))

    def _weights(self, terms: Terms) -> dict[str, float]:
        weights = {term: (1 + math.log(n)) * self._idf(term) for term, n in Counter(terms).items()}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}


def pairs_of(words: Terms) -> list[str]:
    return [f"{one}+{other}" for one, other in pairwise(words)]


def training_terms(training: Training) -> Iterable[tuple[Terms, Terms]]:
    """Yields two lists of keys for each training item: its title and text, and its caption."""
    for example in training.examples():
        yield keys_of(example.document.title, example.document.text), keys_of(example.caption)

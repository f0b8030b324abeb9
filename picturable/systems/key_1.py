"""The reader of knowledge and rankers that were stored under key version 1.

Their words are Snowball stems, from which no spelling can be recovered. So they are read as they
are, and each word is stemmed as it is looked up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import Stemmer

from picturable.systems.base import CONCEPTS, FREQUENCIES, RELATED_TAGS
from picturable.systems.ranker.memory import Memory, Records
from picturable.systems.ranker.scorer import Scorer
from picturable.systems.ranker.text_features import Column
from picturable.text.indexes.frequencies import DocumentCounts
from picturable.text.indexes.related_tags import TagAssociations
from picturable.text.keys import Key
from picturable.text.lemmas import likeliest_lemma

STEMMED_KINDS = (CONCEPTS, FREQUENCIES, RELATED_TAGS)
MAX_CANDIDATES_FOR_TREES = 50


def open_knowledge(kind: str, folder: Path) -> Any:
    # SciPy's sparse matrices are slow to import, and every process loads this module.
    from picturable.text.indexes.concepts import Concepts

    class StemmedConcepts(Concepts):
        def compare(self, keys: Sequence[str]) -> tuple[Column, Column]:
            return super().compare(list(map(_stems, keys)))

    if kind == FREQUENCIES:
        return DocumentCounts.load(folder, _StemKey())
    return StemmedConcepts(folder) if kind == CONCEPTS else _StemmedTags.load(folder)


def open_ranker(folder: Path) -> tuple[Memory, Scorer]:
    networks = dict(np.load(folder / "networks.npz"))
    return _StemmedMemory(Records.load(folder)), _Ensemble(Scorer.load(folder).trees, networks)


@lru_cache(maxsize=200_000)
def _stems(words: str) -> str:
    # A stemmer must not be shared between threads, and is cheap to make.
    stemmer = Stemmer.Stemmer("english")
    return " ".join(
        stemmer.stemWord(likeliest_lemma(word))
        for word in words.casefold().replace("-", " ").split()
    )


class _StemKey(Key):
    def __call__(self, spelling: str) -> str:
        return _stems(spelling)


class _StemmedTags(TagAssociations):
    def related(self, spelling: str, key: Key = Key()) -> frozenset[str]:
        return super().related(spelling, _StemKey())

    def entry_for(self, spelling: str, key: Key) -> str:
        return _stems(spelling)


class _StemmedMemory(Memory):
    def number_of(self, tag_key: str, spelling: str) -> int:
        return super().number_of(_stems(spelling), spelling)


@dataclass(frozen=True)
class _Ensemble(Scorer):
    """The mean of trees and small networks, which lie side by side in one pair of layers."""

    networks: dict[str, Column]

    def predict(self, rows: Column, priors: Column) -> Column:
        if not len(rows):
            return np.zeros(0)
        weights = self.networks
        squashed = np.sign(rows) * np.log1p(np.abs(rows) / weights["scale"])
        standard = np.nan_to_num((squashed - weights["mean"]) / weights["spread"]).clip(-8, 8)
        inputs = np.hstack([standard, np.isnan(rows[:, weights["has_gaps"]])], dtype=np.float32)
        units = np.maximum(inputs @ weights["hidden"] + weights["hidden_bias"], 0)
        logits = (units.reshape(-1, *weights["output"].shape) * weights["output"]).sum(axis=2)
        chances = np.asarray(scipy.special.expit(logits + weights["output_bias"]).mean(axis=1))
        likely = np.argsort(-chances, kind="stable")[:MAX_CANDIDATES_FOR_TREES]
        chances[likely] = (chances[likely] + self.trees.inplace_predict(rows[likely])) / 2
        return chances

    @staticmethod
    def inputs(rows: Column, priors: Column) -> Column:
        return rows

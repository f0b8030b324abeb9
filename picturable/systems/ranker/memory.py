"""What the training items' gold says of a candidate: in general, and in similar items."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import scipy

from picturable.sparse import sparse_rows
from picturable.systems.ranker.text_features import CandidateFeatures, Column, Columns

NEIGHBOURS = (5, 40)
SUGGESTIONS = 30
# A neighbour whose picture is 0.1 further in cosine counts 1/e as much.
PICTURE_SHARPNESS = 10
# A rate starts as so many sightings at the general rate.
PRIOR_SIGHTINGS = 3
PRIOR_SHARE = 0.05
CONTEXT_PRIOR_SIGHTINGS = 30


class TrainingRow(NamedTuple):
    """One training item."""

    described: CandidateFeatures
    picture: Column
    gold: Mapping[str, float]
    """By key, the share of the voters who gave it."""
    spellings: Mapping[str, str]


class Records(NamedTuple):
    """The matrices have a row for each training item, and a column for each key or context."""

    spellings: dict[str, str]
    context_words: list[str]
    pictures: Column
    counts: scipy.sparse.csr_array
    gold: scipy.sparse.csr_array
    context_counts: scipy.sparse.csr_array
    context_gold: scipy.sparse.csr_array

    @classmethod
    def of(cls, training_rows: Sequence[TrainingRow]) -> Self:
        spellings: dict[str, Counter[str]] = {}
        bags, context_counts, context_gold = [], [], []
        for described, _, gold, spelt in training_rows:
            for each in described.keys:
                spellings.setdefault(each, Counter())
            for each in gold:
                spellings.setdefault(each, Counter())[spelt[each]] += 1
            bags.append(dict(zip(described.keys, _bag(described).tolist(), strict=True)))
            seen, hit = Counter[str](), dict[str, float]()
            for owner, before, after in described.contexts:
                for context in (f"<{before}", f">{after}"):
                    seen[context] += 1
                    hit[context] = hit.get(context, 0) + gold.get(described.keys[owner], 0)
            context_counts.append(seen)
            context_gold.append(hit)
        contexts = list({context: 0 for seen in context_counts for context in seen})
        return cls(
            {each: max(seen, key=seen.__getitem__, default="") for each, seen in spellings.items()},
            contexts,
            np.array([training_row.picture for training_row in training_rows]),
            sparse_rows(bags, spellings),
            sparse_rows([training_row.gold for training_row in training_rows], spellings),
            sparse_rows(context_counts, contexts),
            sparse_rows(context_gold, contexts),
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        spellings, contexts = json.loads((folder / "words.json").read_bytes())
        files = (folder / f"{name}.npz" for name in cls._fields[3:])
        matrices = (scipy.sparse.csr_array(scipy.sparse.load_npz(file)) for file in files)
        return cls(spellings, contexts, np.load(folder / "pictures.npy"), *matrices)

    def save(self, folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(self[:2]))
        np.save(folder / "pictures.npy", self.pictures)
        for name in self._fields[3:]:
            scipy.sparse.save_npz(folder / f"{name}.npz", getattr(self, name), compressed=False)


class Memory:
    def __init__(self, records: Records, rows: Column | None = None) -> None:
        """With `rows`, it knows only those training items."""
        rows = np.arange(records.counts.shape[0]) if rows is None else rows
        self.size, self.pictures = max(len(rows), 1), records.pictures[rows]
        self.keys, self.spellings = list(records.spellings), list(records.spellings.values())
        self._numbers = {each: number for number, each in enumerate(self.keys)}
        counts, self.gold = records.counts[rows], records.gold[rows]
        self._in_text = counts.sign()
        self._gold_in_text = scipy.sparse.csr_array(self.gold * self._in_text)
        self._texts, self._golds = self._in_text.sum(axis=0), self.gold.sum(axis=0)
        self._reached = self._gold_in_text.sum(axis=0)
        self._usual_rate = self._reached.sum() / max(self._texts.sum(), 1)
        self._idf = np.log((self.size + 1) / (self._texts + 0.5))
        weights = scipy.sparse.csr_array(counts * self._idf)
        lengths = np.sqrt(weights.power(2).sum(axis=1)).clip(1e-9)
        self._vectors = scipy.sparse.csc_array(weights / lengths[:, None])

        seen, hit = (each[rows].sum(axis=0) for each in records[-2:])
        self._context_rate = hit.sum() / max(seen.sum(), 1)
        rates = (hit + CONTEXT_PRIOR_SIGHTINGS * self._context_rate) / (
            seen + CONTEXT_PRIOR_SIGHTINGS
        )
        self._context_rates = dict(zip(records.context_words, rates.tolist(), strict=True))

    def recall(self, described: CandidateFeatures, picture: Column) -> tuple[list[int], Columns]:
        """The numbers of keys to add to the candidates, and columns for the old and the new."""
        # A key that no training item has takes the empty place past the end.
        unknown = len(self.keys)
        own = np.array([self._numbers.get(each, unknown) for each in described.keys], np.intp)
        is_known = own < unknown
        query = _bag(described)[is_known] * self._idf[own[is_known]]
        similarity = self._vectors[:, own[is_known]] @ (query / max(np.linalg.norm(query), 1e-9))

        votes = {"memory:in golds": self._golds / self.size}
        likeness = {"similar": similarity}
        if len(picture):
            likeness["picture"] = np.exp(PICTURE_SHARPNESS * (self.pictures @ picture - 1))
        for measure, values in likeness.items():
            nearest = np.argsort(-values, kind="stable")
            for count in NEIGHBOURS:
                votes[f"{measure}:in {count} golds"] = _mean(self.gold, nearest[:count], values)
        support = np.append(sum(votes.values()), 0)
        support[own] = 0
        supported = np.flatnonzero(support > 0)
        added = supported[np.argsort(-support[supported], kind="stable")[:SUGGESTIONS]].tolist()

        nearest = np.argsort(-similarity, kind="stable")[: NEIGHBOURS[-1]]
        reached, seen = (
            _mean(each, nearest, similarity) for each in (self._gold_in_text, self._in_text)
        )
        votes["similar:in texts"] = seen
        votes["similar:reach"] = (reached + PRIOR_SHARE * self._usual_rate) / (seen + PRIOR_SHARE)
        numbers = np.concatenate([own, np.array(added, np.intp)])

        def of(values: Column) -> Column:
            return np.take(np.append(values, 0), numbers)

        texts, reached = of(self._texts), of(self._reached)
        idf = np.log((self.size + 1) / (texts + 0.5))
        weight = np.pad(described.columns["frequency:count"], (0, len(added))) * idf
        return added, {
            **{name: of(values) for name, values in votes.items()},
            "memory:reach": (reached + PRIOR_SIGHTINGS * self._usual_rate)
            / (texts + PRIOR_SIGHTINGS),
            "memory:unprompted": (of(self._golds) - reached) / (self.size - texts + 1),
            "rarity:in training": texts / self.size,
            "frequency:training weight": weight / max(weight.max(initial=0), 1e-9),
            "similar:nearest": np.full(len(numbers), similarity.max(initial=0)),
            **self._context_columns(described, len(numbers)),
        }

    def _context_columns(self, described: CandidateFeatures, size: int) -> Columns:
        """How often words in the same company reach the gold."""
        owners = np.array([owner for owner, _, _ in described.contexts], np.intp)
        counts = np.bincount(owners, minlength=size)
        found = {}
        for name, mark, side in (("before", "<", 1), ("after", ">", 2)):
            words = (f"{mark}{context[side]}" for context in described.contexts)
            rates = [self._context_rates.get(word, self._context_rate) for word in words]
            found[f"context:{name}"] = np.bincount(owners, rates, size) / np.where(
                counts, counts, np.nan
            )
        return found


def _mean(matrix: scipy.sparse.csr_array, rows: Column, likeness: Column) -> Column:
    """The mean of some rows, weighted by likeness. Slicing the matrix is several times slower."""
    starts, sizes = matrix.indptr[rows], matrix.indptr[rows + 1] - matrix.indptr[rows]
    cells = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
    weights = likeness[rows].clip(1e-9)
    shares = np.repeat(weights / weights.sum(), sizes) * matrix.data[cells]
    return np.bincount(matrix.indices[cells], shares, matrix.shape[1])


def _bag(described: CandidateFeatures) -> Column:
    """An item as it is compared with others: its words, with those near the picture raised."""
    columns = described.columns
    near = np.nan_to_num(columns["near:count"])
    weights: Column = columns["frequency:count"] + 2 * columns["title:is in"] + 4 * near
    return np.sqrt(weights)

"""Features from the training gold: how often a candidate is a tag, overall and in similar items."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import scipy

from picturable.sparse import sparse_rows
from picturable.systems.auto.keywords.picturability import is_common_noun
from picturable.systems.ranker.encoder import Reading
from picturable.systems.ranker.occasions import occasions_among
from picturable.systems.ranker.text_features import CandidateFeatures, Column, Columns
from picturable.text.lemmas import NOUNS_HAVE_CAPITALS

NEIGHBOUR_COUNTS = (5, 40)
MAX_SUGGESTIONS = 30
# A neighbour's weight is `exp(PICTURE_SHARPNESS * (cosine - 1))`, for the cosine of the two
# pictures.
PICTURE_SHARPNESS = 10
# Rates are smoothed by adding these pseudo-counts of occurrences at the overall rate.
PRIOR_COUNT = 3
PRIOR_SHARE = 0.05
CONTEXT_PRIOR_COUNT = 30


class TrainingRow(NamedTuple):
    """One training item's candidate features, picture vector, gold tags and contextual vectors."""

    described: CandidateFeatures
    picture: Column
    gold: Mapping[str, float]
    """The share of the voters who gave each key."""
    spellings: Mapping[str, str]
    language: str
    reading: Reading


class Records(NamedTuple):
    """The training data that a `Memory` is built from.

    The matrices have a row for each training item, and a column for each key or context word.
    """

    spellings: dict[str, str]
    context_words: list[str]
    names: list[str]
    """The keys of names and occasions, which are tags only where the text has them."""
    pictures: Column
    counts: scipy.sparse.csr_array
    gold: scipy.sparse.csr_array
    context_counts: scipy.sparse.csr_array
    context_gold: scipy.sparse.csr_array

    @classmethod
    def of(cls, training_rows: Sequence[TrainingRow]) -> Self:
        spellings: dict[str, Counter[str]] = {}
        bags, context_counts, context_gold = [], [], []
        for described, _, gold, gold_spellings, *_ in training_rows:
            # A text's spelling counts for nothing, so it is kept only where no gold has the key.
            for tag_key, spelling in zip(described.keys, described.spellings, strict=True):
                spellings.setdefault(tag_key, Counter({spelling: 0}))
            for tag_key in gold:
                spellings.setdefault(tag_key, Counter())[gold_spellings[tag_key]] += 1
            bags.append(dict(zip(described.keys, _bag(described).tolist(), strict=True)))
            seen, hit = Counter[str](), dict[str, float]()
            for owner, before, after in described.contexts:
                for context in (f"<{before}", f">{after}"):
                    seen[context] += 1
                    hit[context] = hit.get(context, 0) + gold.get(described.keys[owner], 0)
            context_counts.append(seen)
            context_gold.append(hit)
        contexts = list(dict.fromkeys(context for seen in context_counts for context in seen))
        pictures = np.array([training_row.picture for training_row in training_rows])
        names = _names_in(training_rows)
        if any(word.kind for row in training_rows for word in row.described.candidates):
            names |= occasions_among([row.gold for row in training_rows], pictures)
        return cls(
            {tag_key: max(counts, key=counts.__getitem__) for tag_key, counts in spellings.items()},
            contexts,
            sorted(names),
            pictures,
            sparse_rows(bags, spellings),
            sparse_rows([training_row.gold for training_row in training_rows], spellings),
            sparse_rows(context_counts, contexts),
            sparse_rows(context_gold, contexts),
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        spellings, contexts, *names = json.loads((folder / "words.json").read_bytes())
        files = (folder / f"{name}.npz" for name in cls._fields[4:])
        matrices = (scipy.sparse.csr_array(scipy.sparse.load_npz(file)) for file in files)
        return cls(
            spellings, contexts, next(iter(names), []), np.load(folder / "pictures.npy"), *matrices
        )

    def save(self, folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(self[:3]))
        np.save(folder / "pictures.npy", self.pictures)
        for name in self._fields[4:]:
            scipy.sparse.save_npz(folder / f"{name}.npz", getattr(self, name), compressed=False)


def _names_in(training_rows: Sequence[TrainingRow]) -> set[str]:
    """A gold's tag is a name if the texts mostly use it as one, or else if it has a capital and is
    no common word. Single words have no kinds, so a gold of those has no names.
    """
    as_name, capitalised = Counter[str](), set[str]()
    for row in training_rows:
        for word in row.described.candidates:
            as_name[word.key] += 1 if word.is_name else -1
        if (
            any(word.kind for word in row.described.candidates)
            and row.language not in NOUNS_HAVE_CAPITALS
        ):
            capitalised.update(
                tag_key
                for tag_key, spelling in row.spellings.items()
                if spelling[0].isupper() and not is_common_noun(tag_key, row.language)
            )
    return {tag_key for tag_key, lead in as_name.items() if lead > 0} | (
        capitalised - as_name.keys()
    )


class Memory:
    def __init__(self, records: Records, rows: Column | None = None) -> None:
        """If `rows` is given, the memory holds only the training items with those indices."""
        rows = np.arange(records.counts.shape[0]) if rows is None else rows
        self.size, self.pictures = max(len(rows), 1), records.pictures[rows]
        self.keys, self.spellings = list(records.spellings), list(records.spellings.values())
        self._numbers = {tag_key: number for number, tag_key in enumerate(self.keys)}
        self._names = [self._numbers[name] for name in records.names]
        counts, self.gold = records.counts[rows], records.gold[rows]
        self._in_text = counts.sign()
        self._gold_in_text = scipy.sparse.csr_array(self.gold * self._in_text)
        self._text_counts, self._gold_totals = self._in_text.sum(axis=0), self.gold.sum(axis=0)
        self._gold_in_text_totals = self._gold_in_text.sum(axis=0)
        self._overall_rate = self._gold_in_text_totals.sum() / max(self._text_counts.sum(), 1)
        self._idf = np.log((self.size + 1) / (self._text_counts + 0.5))
        weights = scipy.sparse.csr_array(counts * self._idf)
        lengths = np.sqrt(weights.power(2).sum(axis=1)).clip(1e-9)
        self._vectors = scipy.sparse.csc_array(weights / lengths[:, None])

        seen = records.context_counts[rows].sum(axis=0)
        hit = records.context_gold[rows].sum(axis=0)
        self._context_rate = hit.sum() / max(seen.sum(), 1)
        rates = (hit + CONTEXT_PRIOR_COUNT * self._context_rate) / (seen + CONTEXT_PRIOR_COUNT)
        self._context_rates = dict(zip(records.context_words, rates.tolist(), strict=True))

    def number_of(self, tag_key: str, spelling: str) -> int:
        """A key that no training item has gets the index past the end, where every value is 0."""
        return self._numbers.get(tag_key, len(self.keys))

    def recall(self, described: CandidateFeatures, picture: Column) -> tuple[list[int], Columns]:
        """Suggests tags that are not among the document's candidates, and computes features.

        Returns the indices of the suggested keys, and feature columns that cover the document's own
        candidates followed by the suggestions.
        """
        own = np.array(list(map(self.number_of, described.keys, described.spellings)), np.intp)
        is_known = own < len(self.keys)
        query = _bag(described)[is_known] * self._idf[own[is_known]]
        similarity = self._vectors[:, own[is_known]] @ (query / max(np.linalg.norm(query), 1e-9))

        votes = {"memory:in golds": self._gold_totals / self.size}
        similarities = {"similar": similarity}
        if len(picture):
            similarities["picture"] = np.exp(PICTURE_SHARPNESS * (self.pictures @ picture - 1))
        for measure, values in similarities.items():
            nearest = np.argsort(-values, kind="stable")
            for count in NEIGHBOUR_COUNTS:
                votes[f"{measure}:in {count} golds"] = _weighted_mean(
                    self.gold, nearest[:count], values
                )
        support = np.append(sum(votes.values()), 0)
        support[own] = support[self._names] = 0
        supported = np.flatnonzero(support > 0)
        added = supported[np.argsort(-support[supported], kind="stable")[:MAX_SUGGESTIONS]].tolist()

        nearest = np.argsort(-similarity, kind="stable")[: NEIGHBOUR_COUNTS[-1]]
        gold_in_text = _weighted_mean(self._gold_in_text, nearest, similarity)
        seen = _weighted_mean(self._in_text, nearest, similarity)
        votes["similar:in texts"] = seen
        votes["similar:reach"] = (gold_in_text + PRIOR_SHARE * self._overall_rate) / (
            seen + PRIOR_SHARE
        )
        numbers = np.concatenate([own, np.array(added, np.intp)])

        def for_candidates(values: Column) -> Column:
            return np.take(np.append(values, 0), numbers)

        texts = for_candidates(self._text_counts)
        gold_in_text = for_candidates(self._gold_in_text_totals)
        idf = np.log((self.size + 1) / (texts + 0.5))
        weight = np.pad(described.columns["frequency:count"], (0, len(added))) * idf
        return added, {
            **{name: for_candidates(values) for name, values in votes.items()},
            "memory:reach": (gold_in_text + PRIOR_COUNT * self._overall_rate)
            / (texts + PRIOR_COUNT),
            "memory:unprompted": (for_candidates(self._gold_totals) - gold_in_text)
            / (self.size - texts + 1),
            "rarity:in training": texts / self.size,
            "frequency:training weight": weight / max(weight.max(initial=0), 1e-9),
            "similar:nearest": np.full(len(numbers), similarity.max(initial=0)),
            **self._context_columns(described, len(numbers)),
        }

    def _context_columns(self, described: CandidateFeatures, size: int) -> Columns:
        """Returns how often words with the same preceding or following word are gold tags."""
        owners = np.array([owner for owner, _, _ in described.contexts], np.intp)
        counts = np.bincount(owners, minlength=size)
        columns = {}
        for name, mark, side in (("before", "<", 1), ("after", ">", 2)):
            words = (f"{mark}{context[side]}" for context in described.contexts)
            rates = [self._context_rates.get(word, self._context_rate) for word in words]
            columns[f"context:{name}"] = np.bincount(owners, rates, size) / np.where(
                counts, counts, np.nan
            )
        return columns


def _weighted_mean(matrix: scipy.sparse.csr_array, rows: Column, similarities: Column) -> Column:
    """Returns the mean of some rows of the matrix, weighted by similarity.

    The CSR arrays are indexed directly, because slicing the matrix is several times slower.
    """
    starts, sizes = matrix.indptr[rows], matrix.indptr[rows + 1] - matrix.indptr[rows]
    cells = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
    weights = similarities[rows].clip(1e-9)
    shares = np.repeat(weights / weights.sum(), sizes) * matrix.data[cells]
    return np.bincount(matrix.indices[cells], shares, matrix.shape[1])


def _bag(described: CandidateFeatures) -> Column:
    """Returns the word weights by which items are compared.

    Words in the title or near the picture weigh more.
    """
    columns = described.columns
    near = np.nan_to_num(columns["near:count"])
    weights: Column = columns["frequency:count"] + 2 * columns["title:is in"] + 4 * near
    return np.sqrt(weights)

"""A document's candidates as a table of features, from its own text and from the memory."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from picturable.systems.ranker.memory import Memory, Records, TrainingRow
from picturable.systems.ranker.text_features import UNSCORED_PRIOR, CandidateFeatures, Column

FOLDS = 10
MAX_FOLD_BLOCK_ITEMS = 20


class CandidateTable(NamedTuple):
    """One document's candidates and their features.

    The first `own` candidates come from the document, and the rest are the memory's suggestions.
    """

    spellings: list[str]
    keys: list[str]
    own: int
    names: list[str]
    rows: Column
    priors: Column
    described: CandidateFeatures

    @property
    def familiarity(self) -> float:
        """The share of the text's candidates that some training text has."""
        in_training = self.rows[: self.own, self.names.index("rarity:in training")]
        is_named = [bool(word.mentions) for word in self.described.candidates]
        return float(np.mean(in_training[is_named] > 0)) if any(is_named) else 1


def training_tables(
    training_rows: Sequence[TrainingRow], records: Records, checkpoint: Callable[[], None]
) -> list[CandidateTable]:
    """Builds each training item's table from a memory that excludes the item's fold.

    Otherwise an item's gold would leak into its own features.
    """
    folds, tables = folds_of(len(training_rows)), {}
    for fold in np.unique(folds):
        checkpoint()
        memory = Memory(records, np.flatnonzero(folds != fold))
        for index in np.flatnonzero(folds == fold).tolist():
            row = training_rows[index]
            tables[index] = table_of(row.described, row.picture, memory)
    return [tables[index] for index in sorted(tables)]


def folds_of(count: int) -> Column:
    """Consecutive items often come from one page, so they share a fold."""
    block_size = np.clip(count // (5 * FOLDS), 1, MAX_FOLD_BLOCK_ITEMS)
    return np.asarray(np.arange(count) // block_size % FOLDS)


def table_of(described: CandidateFeatures, picture: Column, memory: Memory) -> CandidateTable:
    added, recalled = memory.recall(described, picture)
    own, names = len(described.keys), [*described.columns, *recalled]
    rows = np.full((len(names), own + len(added)), np.nan, np.float32)
    rows[: len(described.columns), :own] = list(described.columns.values())
    rows[len(described.columns) :] = list(recalled.values())
    spellings = described.spellings + [memory.spellings[number] for number in added]
    keys = described.keys + [memory.keys[number] for number in added]
    priors = np.pad(described.priors, (0, len(added)), constant_values=UNSCORED_PRIOR)
    return CandidateTable(spellings, keys, own, names, rows.T.copy(), priors, described)


def targets_of(table: CandidateTable, training_row: TrainingRow) -> list[float]:
    return [training_row.gold.get(tag_key, 0) for tag_key in table.keys]

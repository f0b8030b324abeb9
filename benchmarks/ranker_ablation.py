"""Measures on dev how `ranker` grows with its examples, and what each of its parts adds.

python -m benchmarks.ranker_ablation DATASET

The test split is never loaded.
"""

import random
import sys
from collections.abc import Sequence

import numpy as np

from benchmarks.loaded import examples, fresh_setup
from benchmarks.untrained_scores import report
from picturable.measures.votes import Tally
from picturable.systems.auto.tagger import Auto
from picturable.systems.base import Example, Training
from picturable.systems.ranker.memory import Memory, Records
from picturable.systems.ranker.tables import CandidateTable, training_tables
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.ranker.text_features import Column

SIZES, DRAWS = (10, 50, 200), 3
FEATURE_GROUPS = {
    "the training gold: reach and similar texts": ("memory", "similar"),
    "a word's neighbours, syntax and context words": ("company", "syntax", "context"),
}


def without(table: CandidateTable, groups: Sequence[str]) -> CandidateTable:
    is_kept = [name.partition(":")[0] not in groups for name in table.names]
    return table._replace(rows=np.where(is_kept, table.rows, np.nan))


def report_growth(train: list[Example], dev: list[Example]) -> None:
    report("auto", Auto(fresh_setup()), dev)
    for size in SIZES:
        for seed in range(DRAWS):
            ranker = Ranker(fresh_setup())
            ranker.fit(Training(random.Random(seed).sample(train, size).copy, "", ""))
            report(f"ranker with {size} examples", ranker, dev)


def report_parts(train: list[Example], dev: list[Example]) -> None:
    ranker = Ranker(fresh_setup())
    rows = ranker.training_rows(Training(train.copy, "", ""))
    records = Records.of(rows)
    tables, ranker.memory = training_tables(rows, records, lambda: None), Memory(records)
    for label, groups in FEATURE_GROUPS.items():
        ranker.scorer = ranker.scorer_of([without(table, groups) for table in tables], rows)
        report(f"ranker without {label}", ranker, dev)
    ranker.scorer = ranker.scorer_of(tables, rows)
    report("ranker", ranker, dev)
    report_calibration(ranker, dev)


def report_calibration(ranker: Ranker, dev: list[Example]) -> None:
    predicted: list[Column] = []
    observed: list[bool] = []
    for example in dev:
        table, gold = ranker.table(example.document), Tally(example.votes).counts
        predicted.append(ranker.chances(table, example.document))
        observed += [candidate in gold for candidate in table.keys]
    chances, is_tag = np.concatenate(predicted), np.array(observed)
    for low, high in ((0, 0.1), (0.1, 0.3), (0.3, 0.5), (0.5, 1)):
        in_bin = (chances > low) & (chances <= high)
        print(f"At {chances[in_bin].mean():.3f}, {is_tag[in_bin].mean():.3f} are tags")


if __name__ == "__main__":
    splits = [
        [one for one in examples(sys.argv[1], name) if one.votes] for name in ("train", "dev")
    ]
    report_growth(*splits)
    report_parts(*splits)

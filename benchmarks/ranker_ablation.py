"""Measures what each part of `ranker` adds to F1@10 on dev. The test split is never loaded.

python -m benchmarks.ranker_ablation DATASET [--salience]

To be quick, the features are compared under the trees alone. Picturability and salience need
related tags and concepts in the installation, and salience takes some minutes more.
"""

import sys
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import xgboost

from benchmarks.loaded import examples, fresh_setup, training
from picturable.measures import tagging as tagging_measures
from picturable.measures.fractions import add_up
from picturable.measures.votes import Tally
from picturable.systems.base import Document
from picturable.systems.baselines.tf import TermFrequency
from picturable.systems.leong.flickr import Flickr
from picturable.systems.leong.wikipedia import Wikipedia
from picturable.systems.ranker import scorer
from picturable.systems.ranker.memory import Memory, Records
from picturable.systems.ranker.tagger import Ranker, targets_of
from picturable.systems.ranker.text_features import CandidateFeatures, Column
from picturable.text.keys import key

FEATURE_GROUPS = {
    "nearness to the picture": ("near",),
    "the training gold: reach and similar texts": ("memory", "similar"),
    "the title": ("title",),
    "names, and a word's neighbours in a phrase": ("names", "company"),
    "syntax and context words": ("syntax", "context"),
}


class RankerWithLeongScores(Ranker):
    taggers: Sequence[Flickr | Wikipedia] = ()

    def describe(self, document: Document) -> CandidateFeatures:
        described = super().describe(document)
        for tagger in self.taggers:
            scores = {key(spelling): score for spelling, score in tagger.scores(document)}
            column = np.array([scores.get(candidate, 0) for candidate in described.keys])
            described.columns[f"{tagger.name}:score"] = column / max(column.max(initial=0), 1e-9)
        return described


def main(dataset: str, with_salience: bool) -> None:
    setup, dev = fresh_setup(), list(examples(dataset, "dev"))
    ranker = RankerWithLeongScores(setup)
    ranker.taggers = [Flickr(setup), Wikipedia(setup)] if with_salience else [Flickr(setup)]
    training_rows = ranker.training_rows(training(dataset))
    records = Records.of(training_rows)
    tables, ranker.memory = ranker.tables_of(training_rows, records), Memory(records)
    rows = np.concatenate([table.rows for table in tables])
    targets = np.fromiter(chain.from_iterable(map(targets_of, tables, training_rows)), float)
    dev_tables = [ranker.table(example.document) for example in dev]
    leong_names = tuple(tagger.name for tagger in ranker.taggers)

    def report(label: str, tags: Sequence[Sequence[str]]) -> None:
        counts = map(tagging_measures.count, (Tally(example.votes) for example in dev), tags)
        print(f"{tagging_measures.scores(add_up(counts))['f1@10']:.2f}  {label}", flush=True)

    def judge(label: str, predict: Callable[[Column], Column], kept: list[int]) -> None:
        orders = (np.argsort(-predict(table.rows[:, kept]))[:10] for table in dev_tables)
        report(
            label,
            [
                [table.spellings[i] for i in order]
                for table, order in zip(dev_tables, orders, strict=True)
            ],
        )

    def without(*groups: str) -> list[int]:
        return [
            n for n, name in enumerate(dev_tables[0].names) if name.partition(":")[0] not in groups
        ]

    def judge_trees(label: str, kept: list[int]) -> None:
        trees = scorer.train_trees(rows[:, kept], targets, np.random.default_rng(0), lambda: None)
        judge(label, trees.inplace_predict, kept)

    report("tf", TermFrequency(setup).tag([example.document for example in dev]))
    own_columns = without(*leong_names)
    full_scorer = scorer.Scorer.trained(rows[:, own_columns], targets, 0, lambda: None)
    judge("ranker", full_scorer.predict, own_columns)
    judge("networks alone", full_scorer.networks.predict, own_columns)
    judge("trees alone", full_scorer.trees.inplace_predict, own_columns)
    for label, groups in FEATURE_GROUPS.items():
        judge_trees(f"trees without {label}", without(*leong_names, *groups))
    for name in leong_names:
        judge_trees(f"trees with the score of {name}", without(*set(leong_names) - {name}))
    items = np.repeat(np.arange(len(tables)), [len(table.keys) for table in tables])
    kept = (targets > 0) | (np.random.default_rng(0).random(len(targets)) < 0.4)
    matrix = xgboost.DMatrix(rows[kept][:, own_columns], targets[kept] > 0, qid=items[kept])
    listwise = {
        "objective": "rank:ndcg",
        "lambdarank_num_pair_per_sample": 20,
        "min_child_weight": 2,
    }
    trees = xgboost.train(scorer.TREES | listwise, matrix, scorer.ROUNDS)
    judge("trees with a ranking loss (LambdaMART)", trees.inplace_predict, own_columns)

    probabilities = np.concatenate(
        [full_scorer.predict(table.rows[:, own_columns]) for table in dev_tables]
    )
    gold = (Tally(example.votes).counts for example in dev)
    is_tag = np.array(
        [
            candidate in tags
            for table, tags in zip(dev_tables, gold, strict=True)
            for candidate in table.keys
        ]
    )
    for low, high in ((0, 0.1), (0.1, 0.3), (0.3, 0.5), (0.5, 1)):
        in_bin = (probabilities > low) & (probabilities <= high)
        predicted, observed = probabilities[in_bin].mean(), is_tag[in_bin].mean()
        print(f"{in_bin.sum():,} at {predicted:.3f}: {observed:.3f} are tags")


if __name__ == "__main__":
    main(sys.argv[1], "--salience" in sys.argv)

"""Scoring illustrators. They need no gold, as a text's own picture is the right answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from corpus.models import Dataset, Item, Split
from evaluation.scores.scopes.base import (
    ALL_ITEMS,
    MAX_CURVE_K,
    OLD_SPLITS,
    NothingToScore,
    RowCounts,
    ScoreScope,
    choose_split,
    splits_of,
)
from evaluation.scores.scopes.choices import Choices
from picturable.measures import illustration
from picturable.measures.fractions import Columns, Counts, Fraction
from tagging.models import Illustration, Run, Task


@dataclass(frozen=True)
class IllustrationScope(ScoreScope):
    task = Task.ILLUSTRATION
    measures = illustration.MEASURES
    main_measures = illustration.MEASURES
    description = "illustration"
    headline = "top1"
    # Top 1 is all or nothing, which would leave the best and the worst items in no order.
    item_measure = "mrr"

    @classmethod
    def find(cls, dataset: Dataset, choices: Choices) -> Self:
        splits = splits_of(dataset, _texts_of(dataset))
        if not splits:
            raise NothingToScore(f"{dataset} has no items outside the train split.")
        return cls(dataset, None, choose_split(choices.split, splits, dataset), splits)

    @cached_property
    def signature(self) -> str:
        # Within a revision, items are only ever added, so their count identifies the pool.
        texts = self.dataset.count(self.items)
        return f"task:illustration|split:{self.split}|texts:{texts}{self._revision_suffix}"

    @property
    def cache_key(self) -> str:
        return f"{self.signature}|analysis:{self.dataset.analysis_version}"

    @property
    def items(self) -> QuerySet[Item]:
        return _texts_of(self.dataset).filter(self.in_split(""))

    def unfit(self) -> dict[str, Q]:
        """A run must have ranked today's pool, as a score depends on which pictures compete."""
        sizes = self.dataset.listed(
            self.items.order_by().values_list("split").annotate(Count("pk"))
        )
        has_todays_pool = Q(pk=None)
        for split, size in sizes:
            has_todays_pool |= Q(item__split=split, item__is_excluded=False, pool=size)
        answers = Illustration.objects.filter(run=OuterRef("pk"))
        if self.split != ALL_ITEMS:
            answers = answers.filter(item__split=self.split)
        ranked_todays_pool = ~Q(Exists(answers.exclude(has_todays_pool)))
        # An upload may answer for only some texts. Any other run has every split of the scope.
        is_upload = Q(training=Run.Training.UPLOAD)
        has_every_split = Q(*(Exists(answers.filter(item__split=split)) for split, _ in sizes))
        is_current = is_upload & Q(revision=self.dataset.revision)
        return self._unfit_for_any_gold(Illustration.objects.all()) | {
            OLD_SPLITS: Q(revision__lt=self.dataset.split_revision),
            "The pictures of this split have changed since it ranked them.": ~(
                is_current | ranked_todays_pool
            ),
            "It does not answer for all of this split.": ~(is_upload | has_every_split),
        }

    def count_run(self, run: Run) -> RowCounts:
        answers = run.illustrations.filter(self.in_split()).values_list("item_id", "rank", "pool")
        ranks = {item: rank for item, rank, _ in answers}
        row = RowCounts(self.measures, pool=max((pool for _, _, pool in answers), default=None))
        for item in self.items.values_list("pk", flat=True):
            row.add(item, illustration.count(ranks.get(item), attempted=item in ranks))
        places = np.array([ranks.get(item) or np.inf for item in row.ids])
        cutoffs = range(1, MAX_CURVE_K + 1)
        row.curves = {"accuracy": [100 * float((places <= k).mean()) for k in cutoffs]}
        return row

    def count_answers(self, answers: Iterable[Illustration]) -> Iterator[Counts]:
        return (illustration.count(answer.rank) for answer in answers)

    def fractions(self, items: Columns, words: Columns | None = None) -> dict[str, Fraction]:
        return illustration.fractions(items)


def _texts_of(dataset: Dataset) -> QuerySet[Item]:
    return dataset.items.exclude(split=Split.TRAIN)

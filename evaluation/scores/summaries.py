"""Scores of runs and of reference rows: computed once from their answers, and then stored."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from django.db.models import QuerySet

from common.deletions import conflict_if_deleted
from evaluation.models import Score
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.scopes.base import RowCounts
from evaluation.scores.series import Series
from picturable.errors import Conflict
from picturable.measures.fractions import Fraction
from picturable.measures.summaries import Estimates, estimates_of


class Summary(Estimates):
    totals: dict[str, float]
    curves: dict[str, list[float]]
    """Pooled precision and recall, or illustration's accuracy, for K from 1 up."""
    pool: int | None


def summaries(scope: ScoreScope, rows: Sequence[Series]) -> dict[Series, Summary]:
    """When all the summaries are stored, this takes one query."""
    makers = {series.subject: partial(_score_series, scope, series) for series in rows}
    by_subject = _stored_summaries(scope, makers)
    return {series: by_subject[series.subject] for series in rows}


def reference_summaries(scope: ScoreScope) -> dict[str, Summary]:
    """Each reference row's summary, by name. A row that applies to no item is left out."""
    makers = {name: partial(_score, scope, count) for name, count in scope.references().items()}
    by_name = _stored_summaries(scope, makers)
    return {name: by_name[name] for name in makers if by_name[name]}


def counts_of(scope: ScoreScope, series: Series) -> list[dict[str, Any]]:
    """Returns the `Score.counts` of each of the row's seeds."""
    seeds = list(map(Series.of, series.runs))
    subjects = [seed.subject for seed in seeds]
    summaries(scope, seeds)
    stored = stored_scores(scope).filter(subject__in=subjects)
    by_subject = dict(stored.values_list("subject", "counts"))
    if len(by_subject) < len(subjects):
        raise Conflict(f"{series.first.label} has just been removed.")
    return [by_subject[subject] for subject in subjects]


def seed_fractions(scope: ScoreScope, series: Series) -> list[dict[str, Fraction]]:
    return [scope.fractions(seed["items"], seed["words"]) for seed in counts_of(scope, series)]


def stored_scores(scope: ScoreScope) -> QuerySet[Score]:
    return Score.objects.filter(dataset=scope.dataset, scope=scope.cache_key)


def _stored_summaries(
    scope: ScoreScope, makers: Mapping[str, Callable[[], Score]]
) -> dict[str, Summary]:
    """Scores and stores the subjects that have no stored score yet."""
    stored = stored_scores(scope).filter(subject__in=makers)
    by_subject = dict(stored.values_list("subject", "summary"))
    for subject in makers.keys() - by_subject.keys():
        score = makers[subject]()
        score.dataset, score.scope, score.subject = scope.dataset, scope.cache_key, subject
        with conflict_if_deleted(scope.dataset):
            Score.objects.bulk_create([score], ignore_conflicts=True)
        by_subject[subject] = score.summary
    return by_subject


def _score(scope: ScoreScope, count: Callable[[], RowCounts]) -> Score:
    row = count()
    if not row.ids:
        return Score(summary={}, counts={})
    fractions = scope.fractions(row.columns, row.words)
    summary = Summary(
        **estimates_of([{name: fractions[name] for name in fractions if name in row.measures}]),
        totals={name: sum(counts) for name, counts in row.columns.items()},
        curves=row.curves,
        pool=row.pool,
    )
    counts = {"ids": row.ids, "items": row.columns, "words": row.words}
    return Score(summary=summary, counts=counts)


def _score_series(scope: ScoreScope, series: Series) -> Score:
    if len(series.runs) == 1:
        return _score(scope, partial(scope.count_run, series.first))
    seeds = list(summaries(scope, list(map(Series.of, series.runs))).values())
    summary = Summary(
        **estimates_of(seed_fractions(scope, series)),
        totals=_means([seed["totals"] for seed in seeds]),
        curves=_means([seed["curves"] for seed in seeds]),
        pool=seeds[0]["pool"],
    )
    return Score(summary=summary, counts={})


def _means(seeds: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: np.mean([seed[name] for seed in seeds], axis=0).tolist() for name in seeds[0]}

"""Scores of runs and of reference rows: computed once from their answers, and then stored."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import TypedDict

from django.db.models import QuerySet

from evaluation.models import Score
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.scopes.base import RowCounts
from picturable.measures import significance
from picturable.measures.fractions import Fraction, add_up, as_columns
from tagging.models import Run


class Summary(TypedDict):
    totals: dict[str, float]
    scores: dict[str, float]
    intervals: dict[str, list[float]]
    sizes: dict[str, int]
    """For each measure, the number of pictures behind it, or of words if averaged by word."""
    curves: dict[str, list[float]]
    """Pooled precision and recall, or illustration's accuracy, for K from 1 up."""
    pool: int | None


def subject_of(run: Run) -> str:
    return f"run {run.pk}"


def summaries(scope: ScoreScope, runs: Sequence[Run]) -> dict[int, Summary]:
    """Each run's summary, by the run's id. When all are stored, this takes one query."""
    counters = {subject_of(run): partial(scope.count_run, run) for run in runs}
    by_subject = _stored_summaries(scope, counters)
    return {run.pk: by_subject[subject_of(run)] for run in runs}


def reference_summaries(scope: ScoreScope) -> dict[str, Summary]:
    """Each reference row's summary, by name. A row that applies to no item is left out."""
    counters = scope.references()
    by_name = _stored_summaries(scope, counters)
    return {name: by_name[name] for name in counters if by_name[name]}


def score_of(scope: ScoreScope, run: Run) -> Score:
    summaries(scope, [run])
    return stored_scores(scope).get(subject=subject_of(run))


def fractions_of(scope: ScoreScope, runs: Sequence[Run], measure: str) -> list[Fraction]:
    summaries(scope, runs)
    stored = stored_scores(scope).filter(subject__in=map(subject_of, runs))
    by_subject = {
        subject: scope.fractions(counts["items"], counts["words"])[measure]
        for subject, counts in stored.values_list("subject", "counts").iterator()
    }
    return [by_subject[subject_of(run)] for run in runs]


def stored_scores(scope: ScoreScope) -> QuerySet[Score]:
    return Score.objects.filter(dataset=scope.dataset, scope=scope.cache_key)


def _stored_summaries(
    scope: ScoreScope, counters: Mapping[str, Callable[[], RowCounts]]
) -> dict[str, Summary]:
    """Counts and stores the subjects that have no stored score yet."""
    stored = stored_scores(scope).filter(subject__in=counters)
    by_subject = dict(stored.values_list("subject", "summary"))
    for subject in counters.keys() - by_subject.keys():
        score = _summarise(scope, counters[subject]())
        score.dataset, score.scope, score.subject = scope.dataset, scope.cache_key, subject
        Score.objects.bulk_create([score], ignore_conflicts=True)
        by_subject[subject] = score.summary
    return by_subject


def _summarise(scope: ScoreScope, row: RowCounts) -> Score:
    if not row.items:
        return Score(summary={}, counts={})
    columns = as_columns(list(row.items.values()))
    fractions = {
        name: fraction
        for name, fraction in scope.fractions(columns, row.words).items()
        if name in row.measures
    }
    intervals: dict[str, list[float]] = {}
    # Measures whose units are words are resampled apart from those whose units are pictures.
    for _, group in groupby(fractions, lambda name: len(fractions[name].numerators)):
        names = list(group)
        bounds = significance.intervals([fractions[name] for name in names])
        intervals.update(zip(names, bounds.tolist(), strict=True))
    summary = Summary(
        totals=dict(add_up(row.items.values())),
        scores={name: fraction.score for name, fraction in fractions.items()},
        intervals=intervals,
        sizes={name: fraction.size for name, fraction in fractions.items()},
        curves=row.curves,
        pool=row.pool,
    )
    counts = {"ids": list(row.items), "items": columns, "words": row.words}
    return Score(summary=summary, counts=counts)

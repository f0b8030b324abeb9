"""Which runs are significantly ahead of which."""

from collections.abc import Sequence

from common.deletions import conflict_if_deleted
from evaluation.models import Significance
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.series import Series
from picturable.measures import significance
from picturable.measures.significance import PairTest
from picturable.measures.summaries import mean_fractions
from picturable.systems.store import fingerprint

BINARY_MEASURES = ("top1", "top5")


def test_name(measure: str, rows: Sequence[Series]) -> str:
    if _is_binary(measure, rows):
        return "McNemar’s exact test"
    return f"a paired randomisation test with {significance.shuffles_for(len(rows)):,} shuffles"


def tests_between(
    scope: ScoreScope, rows: Sequence[Series], measure: str
) -> dict[frozenset[Series], PairTest]:
    """Returns the test for every pair of rows that have the measure. Results are cached."""
    if len(rows) < 2:
        return {}
    by_subject = {series.subject: series for series in rows}
    cache_key = _cache_key(scope, rows, measure)
    stored = Significance.objects.filter(fingerprint=cache_key).first()
    if stored is None:
        fractions = {
            subject: fraction
            for subject, series in by_subject.items()
            if (fraction := mean_fractions(scoring.seed_fractions(scope, series)).get(measure))
        }
        pairs = significance.pair_tests(fractions, is_binary=_is_binary(measure, rows))
        stored = Significance(dataset=scope.dataset, fingerprint=cache_key, pairs=pairs)
        with conflict_if_deleted(scope.dataset):
            Significance.objects.bulk_create([stored], ignore_conflicts=True)
    tests = map(PairTest._make, stored.pairs)
    return {frozenset({by_subject[test.one], by_subject[test.other]}): test for test in tests}


def are_stored(scope: ScoreScope, rows: Sequence[Series], measure: str) -> bool:
    return Significance.objects.filter(fingerprint=_cache_key(scope, rows, measure)).exists()


def _cache_key(scope: ScoreScope, rows: Sequence[Series], measure: str) -> str:
    subjects = sorted(series.subject for series in rows)
    return fingerprint(scope.dataset.pk, scope.cache_key, measure, subjects)


def _is_binary(measure: str, rows: Sequence[Series]) -> bool:
    """A mean over seeds is no longer all or nothing."""
    return measure in BINARY_MEASURES and all(len(series.runs) == 1 for series in rows)

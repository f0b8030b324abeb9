"""Which runs are significantly ahead of which."""

from collections.abc import Sequence
from typing import NamedTuple

from evaluation.models import Significance
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.series import Series
from picturable.measures import significance
from picturable.measures.fractions import Fraction
from picturable.systems.store import fingerprint

BINARY_MEASURES = ("top1", "top5")


class PairTest(NamedTuple):
    p: float
    p_holm: float
    """The p-value after Holm's correction for all the pairs that were tested together."""
    p_chi_squared: float | None

    @property
    def is_significant(self) -> bool:
        return self.p_holm < significance.LEVEL


def test_name(measure: str, rows: Sequence[Series]) -> str:
    if _is_binary(measure, rows):
        return "McNemar’s exact test"
    return f"a paired randomisation test with {significance.shuffles_for(len(rows)):,} shuffles"


def tests_between(
    scope: ScoreScope, rows: Sequence[Series], measure: str
) -> dict[frozenset[Series], PairTest]:
    """Returns the test for every pair of rows. Results are cached."""
    rows = sorted(rows, key=lambda series: series.first.pk)
    if len(rows) < 2:
        return {}
    cache_key = _cache_key(scope, rows, measure)
    tests = (
        Significance.objects.filter(fingerprint=cache_key).values_list("pairs", flat=True).first()
    )
    if tests is None:
        fractions = scoring.fractions_of(scope, rows, measure)
        tests = _test_pairs(fractions, is_binary=_is_binary(measure, rows))
        stored = Significance(dataset=scope.dataset, fingerprint=cache_key, pairs=tests)
        Significance.objects.bulk_create([stored], ignore_conflicts=True)
    return {
        frozenset({rows[one], rows[other]}): PairTest(*test)
        for (one, other), test in zip(significance.pairs(len(rows)), tests, strict=True)
    }


def are_stored(scope: ScoreScope, rows: Sequence[Series], measure: str) -> bool:
    return Significance.objects.filter(fingerprint=_cache_key(scope, rows, measure)).exists()


def _cache_key(scope: ScoreScope, rows: Sequence[Series], measure: str) -> str:
    subjects = sorted(series.subject for series in rows)
    return fingerprint(scope.dataset.pk, scope.cache_key, measure, subjects)


def _is_binary(measure: str, rows: Sequence[Series]) -> bool:
    """A mean over seeds is no longer all or nothing."""
    return measure in BINARY_MEASURES and all(len(series.runs) == 1 for series in rows)


def _test_pairs(systems: Sequence[Fraction], *, is_binary: bool) -> list[PairTest]:
    pairs = [(systems[one], systems[other]) for one, other in significance.pairs(len(systems))]
    unpaired: Sequence[float | None] = [None] * len(pairs)
    if is_binary:
        raw = [significance.mcnemar(*pair) for pair in pairs]
        unpaired = [significance.chi_squared(*pair) for pair in pairs]
    else:
        raw = significance.randomisation(systems, significance.shuffles_for(len(systems))).tolist()
    return list(map(PairTest, raw, significance.holm(raw).tolist(), unpaired))

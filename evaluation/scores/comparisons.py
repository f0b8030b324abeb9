"""Which runs are significantly ahead of which."""

from collections.abc import Sequence
from typing import NamedTuple

from evaluation.models import Significance
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import ScoreScope
from picturable.measures import significance
from picturable.measures.fractions import Fraction
from picturable.systems.store import fingerprint
from tagging.models import Run

BINARY_MEASURES = ("top1", "top5")


class PairTest(NamedTuple):
    p: float
    p_holm: float
    """The p-value after Holm's correction for all the pairs that were tested together."""
    p_chi_squared: float | None

    @property
    def is_significant(self) -> bool:
        return self.p_holm < significance.LEVEL


def test_name(measure: str, systems: int) -> str:
    if measure in BINARY_MEASURES:
        return "McNemar’s exact test"
    return f"a paired randomisation test with {significance.shuffles_for(systems):,} shuffles"


def tests_between(
    scope: ScoreScope, runs: Sequence[Run], measure: str
) -> dict[frozenset[int], PairTest]:
    """Returns the test for every pair of runs, keyed by the two runs' ids. Results are cached."""
    runs = sorted(runs, key=lambda run: run.pk)
    if len(runs) < 2:
        return {}
    cache_key = _cache_key(scope, runs, measure)
    tests = (
        Significance.objects.filter(fingerprint=cache_key).values_list("pairs", flat=True).first()
    )
    if tests is None:
        tests = _test_pairs(scoring.fractions_of(scope, runs, measure), measure)
        stored = Significance(dataset=scope.dataset, fingerprint=cache_key, pairs=tests)
        Significance.objects.bulk_create([stored], ignore_conflicts=True)
    return {
        frozenset({runs[one].pk, runs[other].pk}): PairTest(*test)
        for (one, other), test in zip(significance.pairs(len(runs)), tests, strict=True)
    }


def are_stored(scope: ScoreScope, runs: Sequence[Run], measure: str) -> bool:
    return Significance.objects.filter(fingerprint=_cache_key(scope, runs, measure)).exists()


def _cache_key(scope: ScoreScope, runs: Sequence[Run], measure: str) -> str:
    return fingerprint(scope.dataset.pk, scope.cache_key, measure, sorted(run.pk for run in runs))


def _test_pairs(systems: Sequence[Fraction], measure: str) -> list[PairTest]:
    pairs = [(systems[one], systems[other]) for one, other in significance.pairs(len(systems))]
    unpaired: Sequence[float | None] = [None] * len(pairs)
    if measure in BINARY_MEASURES:
        raw = [significance.mcnemar(*pair) for pair in pairs]
        unpaired = [significance.chi_squared(*pair) for pair in pairs]
    else:
        raw = significance.randomisation(systems, significance.shuffles_for(len(systems))).tolist()
    return list(map(PairTest, raw, significance.holm(raw).tolist(), unpaired))

"""Intervals and p-values, against SciPy's."""

import numpy as np
import pytest
from scipy import stats

from picturable.measures import significance
from picturable.measures.fractions import Fraction


def system(seed, skill, items=60):
    """The counts of F1, for a system that returns a varying number of tags."""
    random = np.random.default_rng(seed)
    returned = random.integers(0, 11, items)
    return Fraction(2.0 * random.binomial(returned, skill), returned + 12.0)


def scipy_p(one, other, resamples):
    numerators, denominators = np.concatenate([one, other], axis=1)

    def gap(first, second, axis):
        scores = [numerators[at].sum(axis) / denominators[at].sum(axis) for at in (first, second)]
        return abs(scores[0] - scores[1])

    items = np.arange(len(numerators)).reshape(2, -1)
    options = {"permutation_type": "samples", "alternative": "greater", "rng": 0}
    return stats.permutation_test(items, gap, n_resamples=resamples, **options).pvalue


@pytest.mark.parametrize(("items", "resamples"), [(8, np.inf), (60, 20_000)])
def test_randomisation_agrees_with_scipy_for_every_pair(items, resamples):
    systems = [system(seed, skill, items) for seed, skill in enumerate([0.2, 0.25, 0.3, 0.6])]
    expected = [scipy_p(systems[a], systems[b], resamples) for a, b in significance.pairs(4)]
    assert significance.randomisation(systems) == pytest.approx(expected, abs=0.02)
    assert min(expected) < 0.1 < max(expected)


def test_identical_runs_give_one_and_no_p_is_zero():
    thirds = Fraction(system(0, 0.3).numerators / 3, np.ones(60))
    perfect = Fraction(np.full(60, 50.0), np.ones(60))
    assert significance.randomisation([thirds, thirds, perfect]).tolist() == [
        1,
        1 / 10_001,
        1 / 10_001,
    ]
    right = Fraction(np.array([1.0, 0, 1]), np.ones(3))
    assert significance.mcnemar(right, right) == significance.chi_squared(right, right) == 1


def test_intervals_agree_with_scipy():
    systems = [system(0, 0.3, 200), system(1, 0.05, 200)]
    expected = [
        stats.bootstrap(
            fraction,
            lambda parts, wholes, axis: 100 * parts.sum(axis) / wholes.sum(axis),
            paired=True,
            method="percentile",
            rng=0,
        ).confidence_interval
        for fraction in systems
    ]
    assert significance.intervals(systems) == pytest.approx(np.array(expected), abs=0.2)


def test_an_interval_over_few_modes_leaves_out_resamples_without_one():
    one_mode = Fraction(*np.array([[1.0] + [0] * 9] * 2))
    assert significance.intervals([one_mode]).tolist() == [[100, 100]]


def test_mcnemar_and_chi_squared_agree_with_scipy():
    one = Fraction(np.repeat([1.0, 1, 0, 0], [30, 12, 4, 54]), np.ones(100))
    other = Fraction(np.repeat([1.0, 0, 1, 0], [30, 12, 4, 54]), np.ones(100))
    assert significance.mcnemar(one, other) == pytest.approx(stats.binomtest(4, 16).pvalue)
    unpaired = stats.chi2_contingency([[42, 58], [34, 66]], correction=False)
    assert significance.chi_squared(one, other) == pytest.approx(unpaired.pvalue)


def test_holm_steps_down_and_keeps_the_order():
    adjusted = significance.holm([0.04, 0.01, 0.6, 0.035, 0.7])
    assert adjusted == pytest.approx([0.14, 0.05, 1, 0.14, 1])


@pytest.mark.parametrize("systems", [2, 20, 50, 200])
def test_a_long_leaderboard_can_still_show_a_difference(systems):
    least = len(significance.pairs(systems)) / (significance.shuffles_for(systems) + 1)
    assert least < significance.LEVEL

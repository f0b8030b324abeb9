"""Bootstrap confidence intervals for scores, and paired significance tests between systems."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from picturable.measures.fractions import Fraction

Floats = NDArray[np.float64]

LEVEL = 0.05
RESAMPLES = 2000
SHUFFLES = 10_000
SEED = 0
CELLS_PER_BLOCK = 2_000_000
# Sums that are mathematically equal may differ by rounding error, and must still count as a tie.
TIE_TOLERANCE = 1e-9


class PairTest(NamedTuple):
    one: str
    other: str
    difference: float
    p: float
    p_holm: float
    """The p-value after Holm's correction for all the pairs that were tested together."""
    p_chi_squared: float | None

    @property
    def is_significant(self) -> bool:
        return self.p_holm < LEVEL


def pair_tests(systems: Mapping[str, Fraction], *, is_binary: bool = False) -> list[PairTest]:
    """Tests every pair of systems, by McNemar's test if each item is simply right or wrong."""
    named_pairs = list(combinations(systems, 2))
    if not named_pairs:
        return []
    if is_binary:
        raw = [mcnemar(systems[one], systems[other]) for one, other in named_pairs]
    else:
        raw = randomisation(list(systems.values()), shuffles_for(len(systems))).tolist()
    return [
        PairTest(
            one,
            other,
            systems[one].score - systems[other].score,
            p,
            p_holm,
            chi_squared(systems[one], systems[other]) if is_binary else None,
        )
        for (one, other), p, p_holm in zip(named_pairs, raw, holm(raw).tolist(), strict=True)
    ]


def intervals(fractions: Sequence[Fraction], resamples: int = RESAMPLES) -> Floats:
    """Returns the low and high bootstrap percentiles of each fraction, as one row per fraction.

    All the fractions must cover the same units.
    """
    parts = np.array(fractions).reshape(2 * len(fractions), -1).T
    units, random = len(parts), np.random.default_rng(SEED)
    sums = []
    for size in _block_sizes(resamples, units):
        draws = random.integers(units, size=(size, units)) + units * np.arange(size)[:, None]
        sums.append(np.bincount(draws.ravel(), minlength=size * units).reshape(size, -1) @ parts)
    resampled = np.concatenate(sums).T
    bounds = []
    for numerators, denominators in zip(resampled[::2], resampled[1::2], strict=True):
        # A resample that has no item with a mode is dropped, because its mode score is undefined.
        scores = 100 * numerators[denominators > 0] / denominators[denominators > 0]
        bounds.append(np.quantile(scores, [LEVEL / 2, 1 - LEVEL / 2]) if len(scores) else [0, 0])
    return np.array(bounds, float)


def randomisation(systems: Sequence[Fraction], shuffles: int = SHUFFLES) -> Floats:
    """Returns two-sided p-values by stratified shuffling (Noreen 1989), in the order of `pairs`.

    A shuffle swaps two systems' counts on a random half of the items. All pairs share the same
    shuffles, so each system's swapped counts are summed once, and the cost of a pair does not grow
    with the number of items.
    """
    parts = np.array(systems)
    totals = parts.sum(axis=2)[..., None]
    observed = _ratio(totals)
    units, random = parts.shape[2], np.random.default_rng(SEED)
    as_extreme = np.zeros((len(systems), len(systems)))
    for size in _block_sizes(shuffles, units):
        is_swapped = random.integers(2, size=(size, units), dtype=np.uint8)
        swapped = (parts.reshape(-1, units) @ is_swapped.T).reshape(len(systems), 2, size)
        kept = totals - swapped
        for one in range(len(systems) - 1):
            others = slice(one + 1, None)
            gaps = _ratio(kept[one] + swapped[others]) - _ratio(kept[others] + swapped[one])
            min_gap = np.abs(observed[one] - observed[others]) - TIE_TOLERANCE
            as_extreme[one, others] += (np.abs(gaps) >= min_gap).sum(axis=1)
    return np.asarray((as_extreme[np.triu_indices(len(systems), 1)] + 1) / (shuffles + 1))


def shuffles_for(systems: int) -> int:
    """Returns enough shuffles for the smallest possible p to be significant after Holm's
    correction.
    """
    return max(SHUFFLES, round(2 * len(pairs(systems)) / LEVEL))


def mcnemar(one: Fraction, other: Fraction) -> float:
    """McNemar's exact test, on the items that only one of the two systems got right."""
    from scipy.special import bdtr

    wins = int((one.numerators > other.numerators).sum())
    losses = int((one.numerators < other.numerators).sum())
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def chi_squared(one: Fraction, other: Fraction) -> float:
    """Pearson's test on right and wrong answers, as in Feng and Lapata. It ignores the pairing."""
    from scipy.special import chdtrc

    first, second, items = one.numerators.sum(), other.numerators.sum(), len(one.numerators)
    if first == second:
        return 1.0
    right = first + second
    return float(chdtrc(1, 2 * items * (first - second) ** 2 / (right * (2 * items - right))))


def holm(p_values: Sequence[float] | Floats) -> Floats:
    raw = np.array(p_values, float)
    order = np.argsort(raw)
    adjusted = np.empty(len(raw))
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)


def pairs(systems: int) -> list[tuple[int, int]]:
    return list(combinations(range(systems), 2))


def _ratio(sums: Floats) -> Floats:
    numerators, denominators = sums[..., 0, :], sums[..., 1, :]
    return np.asarray(numerators / np.where(denominators > TIE_TOLERANCE, denominators, 1))


def _block_sizes(draws: int, units: int) -> Iterator[int]:
    size = max(1, min(CELLS_PER_BLOCK // units, 2000))
    for done in range(0, draws, size):
        yield min(size, draws - done)

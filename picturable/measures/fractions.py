"""The counts and fractions from which every measure is computed.

Each item yields counts, and every score is the ratio of two sums over the items. Any subset,
resample or shuffle of the items can therefore be scored without comparing tags again.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = Mapping[str, float]
"""One item's counts, by name."""
Columns = Mapping[str, Sequence[float]]
"""Each count's value for every unit. A unit is an item or, when averaging by word, a gold tag."""


class Fraction(NamedTuple):
    """A measure, as every unit's numerator and denominator."""

    numerators: NDArray[np.float64]
    denominators: NDArray[np.float64]

    @classmethod
    def of(cls, columns: Columns, numerator: str, denominator: str) -> "Fraction":
        return cls(np.array(columns[numerator], float), np.array(columns[denominator], float))

    @classmethod
    def mean_of(cls, seeds: Sequence["Fraction"]) -> "Fraction":
        """Returns the fraction whose score is the mean of several runs' scores."""
        if len(seeds) == 1:
            return seeds[0]
        denominators = np.mean([seed.denominators for seed in seeds], axis=0)
        # Without this scaling, a seed that gives more tags would weigh more.
        scaled = [
            seed.numerators * denominators.sum() / (seed.denominators.sum() or 1) for seed in seeds
        ]
        return cls(np.mean(scaled, axis=0), denominators)

    @property
    def score(self) -> float:
        """The measure over all units, as a percentage."""
        total = float(self.denominators.sum())
        return 100 * float(self.numerators.sum()) / total if total else 0.0

    @property
    def size(self) -> int:
        """The number of units with a non-zero denominator."""
        return int(np.count_nonzero(self.denominators))

    @property
    def unit_scores(self) -> NDArray[np.float64]:
        """Every unit's own score, from 0 to 1."""
        return self.numerators / np.where(self.denominators > 0, self.denominators, 1)


def as_columns(items: Sequence[Counts]) -> Columns:
    return {name: [counts[name] for counts in items] for name in items[0]}


def add_up(items: Iterable[Counts]) -> Counts:
    totals: defaultdict[str, float] = defaultdict(int)
    for counts in items:
        for name, value in counts.items():
            totals[name] += value
    return totals

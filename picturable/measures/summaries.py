"""A system's scores with their uncertainty, over one or more seeds."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import stdev
from typing import NamedTuple, Self, TypedDict

import numpy as np

from picturable.measures import judged, significance
from picturable.measures.fractions import Fraction

# An interval from fewer units than this is too narrow to trust.
FEW_UNITS = 30


class Estimates(TypedDict):
    scores: dict[str, float]
    intervals: dict[str, list[float]]
    sizes: dict[str, int]
    """For each measure, the number of pictures behind it, or of words if averaged by word."""
    deviations: dict[str, float]
    """The standard deviation of the seeds' scores. It is empty if there is one seed."""


class Figure(NamedTuple):
    """One measure of one system, as every page, table and file shows it."""

    score: float
    low: float
    high: float
    size: int
    deviation: float | None
    coverage: float | None
    """For judged precision, the share of the tags that were judged."""

    @classmethod
    def of(cls, estimates: Estimates, measure: str) -> Self | None:
        """Returns None if the measure applies to no item."""
        scores = estimates["scores"]
        if measure not in scores:
            return None
        low, high = estimates["intervals"][measure]
        size, deviation = estimates["sizes"][measure], estimates["deviations"].get(measure)
        coverage = scores.get(judged.coverage_of(measure) or "")
        return cls(scores[measure], low, high, size, deviation, coverage)

    def __str__(self) -> str:
        return f"{self.score:.2f}" + ("" if self.deviation is None else f" ± {self.deviation:.2f}")

    @property
    def interval(self) -> str:
        return f"{self.low:.2f}–{self.high:.2f}"


def mean_fractions(seeds: Sequence[Mapping[str, Fraction]]) -> dict[str, Fraction]:
    """Returns each measure that applies, as the mean of the seeds."""
    return {name: Fraction.mean_of(fractions) for name, fractions in _by_measure(seeds).items()}


def estimates_of(seeds: Sequence[Mapping[str, Fraction]]) -> Estimates:
    fractions = mean_fractions(seeds)
    intervals: dict[str, list[float]] = {}
    # Measures whose units are words are resampled apart from those whose units are pictures.
    for _, group in groupby(fractions, lambda name: len(fractions[name].numerators)):
        names = list(group)
        bounds = significance.intervals([fractions[name] for name in names])
        intervals.update(zip(names, bounds.tolist(), strict=True))
    return Estimates(
        scores={name: fraction.score for name, fraction in fractions.items()},
        intervals=intervals,
        sizes={name: fraction.size for name, fraction in fractions.items()},
        deviations={
            name: stdev(fraction.score for fraction in of_seeds)
            for name, of_seeds in _by_measure(seeds).items()
            if len(of_seeds) > 1
        },
    )


def unit_scores(seeds: Sequence[Mapping[str, Fraction]]) -> list[dict[str, float]]:
    """Returns each unit's own scores, as means over the seeds for which the measure applies."""
    units: list[dict[str, float]] = [{} for _ in next(iter(seeds[0].values())).numerators]
    for name in seeds[0]:
        totals = np.sum([100 * seed[name].unit_scores for seed in seeds], axis=0)
        counts = np.sum([seed[name].denominators > 0 for seed in seeds], axis=0)
        for unit in np.flatnonzero(counts).tolist():
            units[unit][name] = float(totals[unit] / counts[unit])
    return units


def _by_measure(seeds: Sequence[Mapping[str, Fraction]]) -> dict[str, list[Fraction]]:
    """A seed none of whose tags was judged has no judged precision, which is not the same as 0."""
    by_measure = {
        name: [seed[name] for seed in seeds if seed[name].size or not judged.coverage_of(name)]
        for name in seeds[0]
    }
    return {name: fractions for name, fractions in by_measure.items() if fractions}

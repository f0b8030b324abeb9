"""A system's scores with their uncertainty, over one or more seeds."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import stdev
from typing import TypedDict

import numpy as np

from picturable.measures import significance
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


def estimates_of(seeds: Sequence[Mapping[str, Fraction]]) -> Estimates:
    fractions = {name: Fraction.mean_of([seed[name] for seed in seeds]) for name in seeds[0]}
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
            name: stdev(seed[name].score for seed in seeds) for name in fractions if seeds[1:]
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

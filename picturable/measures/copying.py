"""Finding people whose answers are more alike than those of others who work with care."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
import scipy

STEPS = 20
MIN_SHARED_ITEMS = 2
MIN_SIMILARITY, MIN_EXCESS = 0.4, 0.2
MAX_P = 0.01
# Everyone answers a check item, and the pairs of so many people would not fit in memory.
MAX_PEOPLE_PER_ITEM = 100
# A small campaign says little of what is usual, so pairs are added to its own: this many for the
# shares of each similarity, and this many for their mean.
PRIOR_PAIRS, PRIOR_PAIRS_FOR_MEAN = 30, 8


class Prior(NamedTuple):
    decay: float
    """Each step of similarity is this many times as common as the step before."""
    mean: float
    """A mean that careful people may well reach on easy items."""


FOR_TAGS, FOR_MARKS = Prior(0.75, 0.55), Prior(1, 0.75)


class Copy(NamedTuple):
    people: tuple[int, int]
    shared_items: int
    similarity: float
    usual_similarity: float | None
    """This is None if there are no other people to compare with."""


class Pairs:
    """How alike each two people's answers are, on the items that both answered."""

    def __init__(self, prior: Prior) -> None:
        self._prior = prior
        self._steps: defaultdict[tuple[int, int], bytearray] = defaultdict(bytearray)

    def add(self, answers: Mapping[int, Sequence[Hashable]]) -> None:
        """Adds each person's answer to one item, in its order."""
        sets = {
            person: (set(tags), set(pairwise(tags))) for person, tags in answers.items() if tags
        }
        for pair in combinations(sorted(sets)[:MAX_PEOPLE_PER_ITEM], 2):
            (tags, order), (other_tags, other_order) = sets[pair[0]], sets[pair[1]]
            overlap = len(tags & other_tags) / len(tags | other_tags)
            same_order = len(order & other_order) / max(len(order | other_order), 1)
            self._steps[pair].append(round(STEPS * (0.75 * overlap + 0.25 * same_order)))

    def copies(self, careless: Collection[int]) -> list[Copy]:
        """Each pair is compared with the pairs of other people who are not `careless`.

        Several rings would hide each other, so the search goes on without those that it found.
        """
        found: dict[tuple[int, int], Copy] = {}
        while True:
            left_out = {*careless, *(person for pair in found for person in pair)}
            new = {copy.people: copy for copy in self._beyond_the_usual(left_out)}
            if new.keys() <= found.keys():
                return list((found | new).values())
            found |= new

    def _beyond_the_usual(self, left_out: Collection[int]) -> Iterator[Copy]:
        levels = np.arange(STEPS + 1)
        prior = PRIOR_PAIRS * self._prior.decay**levels / np.sum(self._prior.decay**levels)
        counts: defaultdict[int, list[int]] = defaultdict(lambda: [0] * (STEPS + 1))
        for pair, steps in self._steps.items():
            if pair[0] not in left_out and pair[1] not in left_out:
                for step in steps:
                    counts[pair[0]][step] += 1
                    counts[pair[1]][step] += 1
        everyone = np.array([[0] * (STEPS + 1), *counts.values()]).sum(axis=0) / 2
        for pair, steps in self._steps.items():
            if len(steps) < MIN_SHARED_ITEMS or (mean := fmean(steps) / STEPS) < MIN_SIMILARITY:
                continue
            own = np.bincount(list(steps), minlength=STEPS + 1)
            is_counted = pair[0] not in left_out and pair[1] not in left_out
            others = everyone - counts[pair[0]] - counts[pair[1]] + own * is_counted
            total, count = float(others @ levels) / STEPS, float(others.sum())
            assumed = PRIOR_PAIRS_FOR_MEAN * self._prior.mean
            usual = (total + assumed) / (count + PRIOR_PAIRS_FOR_MEAN)
            at_least = np.cumsum((others + prior)[::-1])[::-1] / (others + prior).sum()
            # This is Fisher's method, which combines the items' p-values.
            surprise = -sum(math.log(at_least[step]) for step in steps)
            is_rare = scipy.special.gammaincc(len(steps), surprise) < MAX_P
            if is_rare and mean >= usual + MIN_EXCESS:
                yield Copy(pair, len(steps), mean, total / count if count else None)

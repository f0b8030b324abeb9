"""Inter-annotator agreement, where an annotator's answer to an item is a set of keys.

An empty answer is no vote, so it neither agrees nor disagrees.
"""

import random
from array import array
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from picturable.sparse import sparse_rows

Answer = frozenset[str]

# Chance agreement compares every pair of answers. Above this many answers, a random sample is used.
MAX_ANSWERS_FOR_CHANCE = 4_000
ANSWERS_PER_BLOCK = 200
RESAMPLES, MIN_ITEMS_FOR_INTERVAL = 1000, 5


def jaccard(one: Answer, other: Answer) -> float:
    return len(one & other) / len(one | other)


def with_others(answer: Answer, others: Sequence[Answer]) -> float | None:
    overlaps = [jaccard(answer, other) for other in others if answer and other]
    return fmean(overlaps) if overlaps else None


def pairwise(answers: Sequence[Answer]) -> float | None:
    """The mean overlap of two answers to one item, as McCarthy and Navigli (2007) measure it."""
    overlaps = [jaccard(*pair) for pair in combinations(filter(None, answers), 2)]
    return fmean(overlaps) if overlaps else None


def krippendorff_alpha(items: Iterable[Sequence[Answer]]) -> float | None:
    """Krippendorff's alpha with the MASI distance (Passonneau 2006): 1 is perfect, 0 is chance.

    Returns None if no item was answered twice, or if all answers are the same.
    """
    alpha = Alpha()
    for answers in items:
        alpha.add(answers)
    return alpha.value()


class Alpha:
    """Adds up `krippendorff_alpha` one item at a time, and keeps two numbers of each."""

    def __init__(self) -> None:
        self._answers = 0
        self._distances, self._sizes = array("d"), array("i")
        self._sample: list[Answer] = []
        self._random = random.Random(0)

    def add(self, answers: Sequence[Answer]) -> None:
        answers = list(filter(None, answers))
        if len(answers) < 2:
            return
        distances = (1 - _masi(*pair) for pair in combinations(answers, 2))
        self._distances.append(2 * sum(distances) / (len(answers) - 1))
        self._sizes.append(len(answers))
        # This is reservoir sampling, which gives every answer the same chance.
        for answer in answers:
            self._answers += 1
            if len(self._sample) < MAX_ANSWERS_FOR_CHANCE:
                self._sample.append(answer)
            elif (place := self._random.randrange(self._answers)) < MAX_ANSWERS_FOR_CHANCE:
                self._sample[place] = answer

    def value(self) -> float | None:
        if len(set(self._sample)) < 2:
            return None
        return 1 - sum(self._distances) / self._answers / _mean_distance(self._sample)

    def interval(self) -> tuple[float, float] | None:
        """The 95% interval from resampling items, with the disagreement by chance held fixed."""
        if len(self._sizes) < MIN_ITEMS_FOR_INTERVAL or len(set(self._sample)) < 2:
            return None
        distances, sizes = np.asarray(self._distances), np.asarray(self._sizes)
        generator = np.random.default_rng(0)
        draws = (generator.integers(len(sizes), size=len(sizes)) for _ in range(RESAMPLES))
        observed = [distances[items].sum() / sizes[items].sum() for items in draws]
        low, high = 1 - np.percentile(observed, [97.5, 2.5]) / _mean_distance(self._sample)
        return float(low), float(high)


def _masi(one: Answer, other: Answer) -> float:
    """The MASI similarity: Jaccard times 1 for equal sets, 2/3 for a subset, and 1/3 otherwise."""
    return jaccard(one, other) * (1 + (one <= other) + (one >= other)) / 3


def _mean_distance(answers: Sequence[Answer]) -> float:
    """The mean of `1 - _masi` over all pairs of answers.

    The sparse product visits only the pairs that share a key.
    """
    keys = dict.fromkeys(key for answer in answers for key in answer)
    has_key = sparse_rows((dict.fromkeys(answer, 1) for answer in answers), keys, np.int32)
    sizes = np.array([len(answer) for answer in answers])
    total = 0.0
    for start in range(0, len(answers), ANSWERS_PER_BLOCK):
        common = (has_key[start : start + ANSWERS_PER_BLOCK] @ has_key.T).tocoo()
        shared, one, other = common.data, sizes[start + common.row], sizes[common.col]
        monotonicity = (1 + (shared == one) + (shared == other)) / 3
        total += float((shared / (one + other - shared) * monotonicity).sum())
    # Each answer was also paired with itself.
    return 1 - (total - len(answers)) / (len(answers) * (len(answers) - 1))

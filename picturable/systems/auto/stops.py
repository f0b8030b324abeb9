"""Where a list of tags ends."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

FAIR = 0.1


class Stop(NamedTuple):
    """A tag is poor if it is under both limits. A long text's confidences are all low, so the first
    would not do alone.
    """

    confidence: float
    share_of_best: float
    fewest: int = 0
    """A list is filled up to this length with tags that are at least fair."""

    def best(self, chances: Sequence[float], wanted: Collection[int], k: int) -> list[int]:
        """Returns the indices of at most `k` tags, best first. The wanted ones may take half."""
        order = sorted(range(len(chances)), key=lambda index: -chances[index])
        least = min(self.confidence, self.share_of_best * max(chances, default=0))
        fair = {index for index in order[: self.fewest] if chances[index] > FAIR}
        kept = [
            index for index in order if chances[index] >= least or index in wanted or index in fair
        ]
        sure = [index for index in kept if index in wanted][: k // 2]
        chosen = {*sure, *[index for index in kept if index not in sure][: k - len(sure)]}
        return [index for index in kept if index in chosen]


FOR_WORDS, FOR_KEYWORDS, FOR_SEEN_KEYWORDS = Stop(0.06, 0.2), Stop(0.15, 0.3), Stop(0.22, 0.75, 5)
NEVER = Stop(0, 0)

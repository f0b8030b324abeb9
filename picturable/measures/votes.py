"""Several people's tags for one picture, added up (Leong et al., section 4)."""

from collections import Counter
from collections.abc import Sequence

from picturable.text.keys import Key

Votes = Sequence[Sequence[str]]
"""The spellings that each voter gave, in their order."""


class Tally:
    """How many voters gave each key. A voter counts once for a key, however they spelt it."""

    def __init__(self, votes: Votes, key: Key = Key()) -> None:
        self.key = key
        self.counts: Counter[str] = Counter()
        self.spellings: dict[str, str] = {}
        for tags in votes:
            for tag_key, spelling in key.distinct(tags).items():
                self.counts[tag_key] += 1
                self.spellings.setdefault(tag_key, spelling)

    @property
    def mode(self) -> str | None:
        return mode_of(self.counts)

    def ranked(self) -> list[tuple[str, int]]:
        """Returns the spellings with their counts, most frequent first, for display."""
        return [(self.spellings[key], count) for key, count in self.counts.most_common()]


def mode_of(counts: Counter[str]) -> str | None:
    """Returns the key with the most votes, or None if there is a tie."""
    leaders = counts.most_common(2)
    if not leaders or (len(leaders) == 2 and leaders[0][1] == leaders[1][1]):
        return None
    return leaders[0][0]

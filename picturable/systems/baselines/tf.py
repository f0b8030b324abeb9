"""Term frequency. It is in neither paper, and is a hard baseline to beat."""

from collections import Counter
from collections.abc import Callable, Sequence

from picturable.systems.base import Document, Parameters, System
from picturable.text.keys import Key


class TermFrequency(System[Parameters]):
    name = "tf"
    summary = "The most frequent words of the text."
    parameters_type = Parameters

    def rank(self, document: Document) -> list[str]:
        return by_frequency(self.profile.spellings(document.text), document.key)


def by_frequency(
    words: Sequence[str], key: Key, weight: Callable[[str], float] = lambda _: 1
) -> list[str]:
    """Ranks each key's first spelling by count * weight. A tie goes to the earlier word."""
    counts = Counter(map(key, words))
    return sorted(key.distinct(words).values(), key=lambda word: -counts[key(word)] * weight(word))

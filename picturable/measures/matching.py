"""Which guess answers which gold tag, and for how much credit."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from picturable import names
from picturable.errors import Refusal
from picturable.measures.votes import Tally
from picturable.text import embeddings
from picturable.text.indexes.frequencies import word_frequency
from picturable.text.languages import ENGLISH, UNSPACED_LANGUAGES, name_of

# Hardly any noun is as common as this, and every article is.
FUNCTION_WORD_FREQUENCY = 0.003
# Two unrelated words seldom reach this cosine.
LEAST_COSINE = 0.5
# Rounding hides the noise by which one processor's cosines differ from another's.
CREDIT_DECIMALS = 3

Credits = NDArray[np.float64]


class Match(StrEnum):
    EXACT = "exact"
    PARTIAL = "partial"
    SEMANTIC = "semantic"

    @classmethod
    def named(cls, name: str | None) -> Self:
        if name and name not in set(cls):
            raise names.not_found("match", name, cls)
        return cls(name or "exact")

    @property
    def signature(self) -> str:
        model = f"{embeddings.MODEL}@{embeddings.REVISION[:7]}"
        return f"{self}({model})" if self is Match.SEMANTIC else self.value

    def check_reads(self, languages: Iterable[str]) -> None:
        if self is Match.SEMANTIC and (other := min(set(languages) - {ENGLISH}, default=None)):
            raise Refusal(
                f"The model for semantic matching reads only English, and some items are in "
                f"{name_of(other)}. Choose partial matching."
            )


class Hit(NamedTuple):
    guess: str
    """The key of the guess that a gold tag is paired with."""
    credit: float


class Guesses:
    """One item's distinct guesses, best first, beside its gold."""

    def __init__(
        self,
        gold: Tally,
        spellings: Sequence[str],
        match: Match = Match.EXACT,
        most: int | None = None,
    ) -> None:
        self.spellings = gold.key.distinct(spellings, most)
        self.gold, self.keys = gold, list(self.spellings)
        self._credits: Credits | None = None
        if self.keys and gold.counts and match is not Match.EXACT:
            self._credits = _by_words(self.keys, gold)
            if match is Match.SEMANTIC:
                by_meaning = _by_meaning(self.keys, list(gold.counts))
                self._credits = np.maximum(self._credits, by_meaning)

    def hits(self, k: int | None, *, by_votes: bool = False) -> dict[str, Hit]:
        """Pairs the first K guesses with gold tags, one to one, for the most credit.

        The result is keyed by the gold tags. With `by_votes`, a tag weighs as much as its votes.
        """
        if self._credits is None:
            return {key: Hit(key, 1) for key in self.keys[:k] if key in self.gold.counts}
        from scipy.optimize import linear_sum_assignment

        credits, tags = self._credits[:k], list(self.gold.counts)
        gains = credits * list(self.gold.counts.values()) if by_votes else credits
        pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
        return {
            tags[tag]: Hit(self.keys[guess], float(credits[guess, tag]))
            for guess, tag in pairs
            if credits[guess, tag]
        }

    def marked(self) -> dict[str, bool]:
        """Says, for each guess's key, whether the guess is paired with a gold tag."""
        paired = {hit.guess for hit in self.hits(None).values()}
        return {key: key in paired for key in self.keys}

    def credit_by_k(self, last_k: int) -> list[float]:
        """The credit of all the hits, for each K from 1 to `last_k`."""
        if self._credits is None:
            is_hit = [key in self.gold.counts for key in self.keys[:last_k]]
            return [sum(is_hit[:k]) for k in range(1, last_k + 1)]
        return [sum(hit.credit for hit in self.hits(k).values()) for k in range(1, last_k + 1)]

    def credit_for(self, tag: str | None, k: int) -> float:
        """The most that any of the first K guesses earns against one gold tag."""
        if self._credits is None or tag is None:
            return int(tag in self.keys[:k])
        return float(self._credits[:k, list(self.gold.counts).index(tag)].max())


def _by_words(guesses: Sequence[str], gold: Tally) -> Credits:
    """The share of the guess's words that the tag has, times the share of the tag's words.

    A guess of n words thus earns 1/n for each, so that more words buy no more expected credit.
    """
    language = gold.key.language
    tags = [_words_of(tag, language) for tag in gold.counts]
    return np.array(
        [
            [len(words & tag) ** 2 / (len(words) * len(tag)) for tag in tags]
            for words in (_words_of(guess, language) for guess in guesses)
        ]
    )


@lru_cache(maxsize=100_000)
def _words_of(key: str, language: str) -> frozenset[str]:
    """A language that is written without spaces is compared by its characters."""
    words = list(key.replace(" ", "")) if language in UNSPACED_LANGUAGES else key.split()
    if len(words) == 1:
        return frozenset(words)
    content = [word for word in words if word_frequency(word, language) < FUNCTION_WORD_FREQUENCY]
    return frozenset(content or words)


def _by_meaning(guesses: Sequence[str], tags: Sequence[str]) -> Credits:
    """A guess that is longer than the tag shares its credit among its words, as in `_by_words`."""
    vectors = embeddings.vectors_of([*guesses, *tags]).astype(float)
    cosines = vectors[: len(guesses)] @ vectors[len(guesses) :].T
    credits = ((cosines - LEAST_COSINE) / (1 - LEAST_COSINE)).clip(0, 1)
    guess_sizes, tag_sizes = (
        np.array([len(_words_of(key, ENGLISH)) for key in keys]) for keys in (guesses, tags)
    )
    shares = (tag_sizes / guess_sizes[:, None]).clip(max=1)
    return np.asarray((credits * shares).round(CREDIT_DECIMALS))

"""Precision, recall and F1 of the first K tags (Leong et al., section 7)."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from enum import StrEnum
from typing import Self

import numpy as np

from picturable import names
from picturable.errors import Refusal
from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.measures.matching import Guesses
from picturable.measures.votes import Tally
from picturable.text.languages import UNSPACED_LANGUAGES

CUTOFFS = (10, 15, 20)
MAX_K = 1000
PLACES = ("in_text", "not_in_text")


class Averaging(StrEnum):
    """How P, R and F1 are averaged. Best and oot are always means over pictures."""

    POOLED = "pooled"
    PICTURE = "picture"
    WORD = "word"

    @classmethod
    def named(cls, name: str | None) -> Self:
        if name and name not in set(cls):
            raise names.not_found("averaging", name, cls)
        return cls(name or "pooled")


def measures(cutoffs: Sequence[int]) -> list[str]:
    return [f"{name}@{k}" for k in cutoffs for name in ("p", "r", "f1")]


def recalls_by_place(cutoffs: Sequence[int]) -> list[str]:
    return [f"r_{place}@{k}" for k in cutoffs for place in PLACES]


def cutoff_of(measure: str) -> int | None:
    """Returns the K of a measure such as f1@5, or None if it has no valid K."""
    digits = measure.partition("@")[2]
    is_valid = re.fullmatch("[1-9][0-9]{0,3}", digits) and int(digits) <= MAX_K
    return int(digits) if is_valid else None


def checked_cutoff(k: str | int) -> int:
    if cutoff := cutoff_of(f"f1@{k}"):
        return cutoff
    raise Refusal(f"K must be a whole number from 1 to {MAX_K:,}.")


def tags_in(text: str, gold: Tally) -> set[str]:
    """Returns the keys of the gold tags that the text has, in any form."""
    gap = "" if gold.key.language in UNSPACED_LANGUAGES else " "
    keyed = gap.join(["", *filter(None, map(gold.key, text.replace("/", " ").split())), ""])
    return {tag for tag in gold.counts if f"{gap}{tag}{gap}" in keyed}


def count(guesses: Guesses, cutoffs: Sequence[int], in_text: Set[str] | None = None) -> Counts:
    counts: dict[str, float] = {"gold_tags": len(guesses.gold.counts)}
    places = {}
    if in_text is not None:
        places = dict(zip(PLACES, (in_text, guesses.gold.counts.keys() - in_text), strict=True))
    counts |= {f"gold_tags_{place}": len(tags) for place, tags in places.items()}
    for k in cutoffs:
        hits = guesses.hits(k)
        counts[f"returned@{k}"] = len(guesses.keys[:k])
        counts[f"hits@{k}"] = sum(hit.credit for hit in hits.values())
        for place, tags in places.items():
            counts[f"hits_{place}@{k}"] = sum(hits[tag].credit for tag in hits if tag in tags)
    return counts


class WordCounts:
    """Each gold tag's counts over all pictures, which are added one at a time."""

    def __init__(self, cutoffs: Sequence[int]) -> None:
        self._cutoffs = cutoffs
        self._counts: defaultdict[str, dict[str, float]] = defaultdict(lambda: defaultdict(int))

    def add(self, guesses: Guesses) -> None:
        for tag in guesses.gold.counts:
            self._counts["gold_tags"][tag] += 1
        for k in self._cutoffs:
            hits = guesses.hits(k)
            tag_of = {hit.guess: tag for tag, hit in hits.items()}
            for guess in guesses.keys[:k]:
                self._counts[f"returned@{k}"][tag_of.get(guess, guess)] += 1
            for tag, hit in hits.items():
                self._counts[f"hits@{k}"][tag] += hit.credit

    def columns(self) -> Columns:
        """A tag that is in no picture's gold has no recall, and is left out."""
        words = sorted(self._counts["gold_tags"])
        at_k = (f"{name}@{k}" for k in self._cutoffs for name in ("returned", "hits"))
        return {name: [self._counts[name][word] for word in words] for name in ("gold_tags", *at_k)}


def fractions(
    columns: Columns, averaging: Averaging, cutoffs: Sequence[int]
) -> dict[str, Fraction]:
    pooled = {}
    for k in cutoffs:
        precision = pooled[f"p@{k}"] = Fraction.of(columns, f"hits@{k}", f"returned@{k}")
        recall = pooled[f"r@{k}"] = Fraction.of(columns, f"hits@{k}", "gold_tags")
        pooled[f"f1@{k}"] = Fraction(
            2 * recall.numerators, precision.denominators + recall.denominators
        )
    if averaging is Averaging.POOLED:
        return pooled
    # A picture with no predicted tags has no precision, and is left out of the mean. A word that is
    # never predicted has a precision of 0.
    counts_all_units = averaging is Averaging.WORD
    return {
        name: Fraction(
            fraction.unit_scores, ((fraction.denominators > 0) | counts_all_units).astype(float)
        )
        for name, fraction in pooled.items()
    }


def fractions_by_place(columns: Columns, cutoffs: Sequence[int]) -> dict[str, Fraction]:
    """Returns the pooled recall of the gold tags that are in the text, and of the others."""
    return {
        f"r_{place}@{k}": Fraction.of(columns, f"hits_{place}@{k}", f"gold_tags_{place}")
        for k in cutoffs
        for place in PLACES
        if any(columns.get(f"gold_tags_{place}", ()))
    }


class Curves:
    """Pooled precision and recall for each K from 1 up. Pictures are added one at a time."""

    def __init__(self, last_k: int) -> None:
        self._cutoffs = np.arange(1, last_k + 1)
        self._hits, self._returned, self._gold_tags = np.zeros(last_k), np.zeros(last_k), 0

    def add(self, guesses: Guesses) -> None:
        self._hits += guesses.credit_by_k(len(self._cutoffs))
        self._returned += np.minimum(self._cutoffs, len(guesses.keys))
        self._gold_tags += len(guesses.gold.counts)

    def points(self) -> dict[str, list[float]]:
        return {
            "precision": (100 * self._hits / self._returned.clip(min=1)).tolist(),
            "recall": (100 * self._hits / max(self._gold_tags, 1)).tolist(),
        }

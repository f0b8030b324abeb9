"""Precision, recall and F1 of the first K tags (Leong et al., section 7)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum

from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.measures.votes import Tally

CUTOFFS = (10, 15, 20)
MEASURES = [f"{name}@{k}" for k in CUTOFFS for name in ("p", "r", "f1")]


class Averaging(StrEnum):
    """How the top-K measures are averaged. The others are always means over pictures."""

    POOLED = "pooled"
    PICTURE = "picture"
    WORD = "word"


def count(gold: Tally, keys: Sequence[str]) -> Counts:
    counts = {"gold_tags": len(gold.counts)}
    for k in CUTOFFS:
        counts[f"returned@{k}"] = len(keys[:k])
        counts[f"hits@{k}"] = sum(key in gold.counts for key in keys[:k])
    return counts


def per_word(items: Iterable[tuple[Tally, Sequence[str]]]) -> Columns:
    """Returns each gold tag's counts over all pictures.

    A tag that is in no picture's gold has no recall, and is left out.
    """
    counters: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for gold, guesses in items:
        keys = list(gold.key.distinct(guesses, max(CUTOFFS)))
        counters["gold_tags"].update(gold.counts.keys())
        for k in CUTOFFS:
            counters[f"returned@{k}"].update(keys[:k])
            counters[f"hits@{k}"].update(gold.counts.keys() & keys[:k])
    words = sorted(counters["gold_tags"])
    return {name: [counter[word] for word in words] for name, counter in counters.items()}


def fractions(columns: Columns, averaging: Averaging) -> dict[str, Fraction]:
    pooled = {}
    for k in CUTOFFS:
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

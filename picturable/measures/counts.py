"""Best and out-of-ten (Leong et al., section 4), and precision, recall and F1 at K (section 7).

An item yields counts, and every score is one sum over the items divided by another. So any subset,
resampling or shuffling of the items can be scored without looking at a tag again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from picturable.measures.votes import Tally, Votes
from picturable.text.keys import distinct

CUTOFFS = (10, 15, 20)
OOT_GUESSES = 10

TOP_K_MEASURES = [f"{name}@{k}" for k in CUTOFFS for name in ("p", "r", "f1")]
SUBSTITUTION_MEASURES = [
    f"{task}_{name}" for task in ("best", "oot") for name in ("p", "r", "mode_p", "mode_r")
]
MEASURES = TOP_K_MEASURES + SUBSTITUTION_MEASURES
ILLUSTRATION_MEASURES = ["top1", "top5", "mrr"]

Counts = Mapping[str, float]
Columns = Mapping[str, Sequence[float]]
"""Each count's value for every item, or under `per_word` for every gold tag."""


class Averaging(StrEnum):
    """For the top-K measures. The others are always means over pictures."""

    POOLED = "pooled"
    PICTURE = "picture"
    WORD = "word"


class Fraction(NamedTuple):
    """Each unit's part in a measure, which is the first sum divided by the second."""

    numerators: NDArray[np.float64]
    denominators: NDArray[np.float64]

    @property
    def score(self) -> float:
        return _percent(float(self.numerators.sum()), float(self.denominators.sum()))

    @property
    def size(self) -> int:
        """The units that the score rests on."""
        return int(np.count_nonzero(self.denominators))

    @property
    def each(self) -> NDArray[np.float64]:
        """Every unit's own score, from 0 to 1."""
        return self.numerators / np.where(self.denominators > 0, self.denominators, 1)


def best(votes: Votes, guesses: Sequence[str]) -> float:
    """The share of all votes that the guesses won, divided by the number of guesses."""
    return _best(Tally(votes), list(distinct(guesses)))


def oot(votes: Votes, guesses: Sequence[str]) -> float:
    """The share of all votes that the first ten distinct guesses won."""
    return _share(Tally(votes), list(distinct(guesses))[:OOT_GUESSES])


def count(gold: Tally, guesses: Sequence[str], *, best_guesses: int | None = 1) -> Counts:
    """One item's part in every measure.

    For best, a ranked list stands or falls by its top tag. With `best_guesses=None` all guesses
    share the credit, as in the paper's example.
    """
    keys = list(distinct(guesses))
    mode = gold.mode
    counts = {
        "items": 1,
        "attempted": int(bool(keys)),
        "mode_items": int(mode is not None),
        "mode_attempted": int(mode is not None and bool(keys)),
        "best": _best(gold, keys[:best_guesses]),
        "best_mode": int(mode in keys[:1]),
        "oot": _share(gold, keys[:OOT_GUESSES]),
        "oot_mode": int(mode in keys[:OOT_GUESSES]),
        "gold_tags": len(gold.counts),
    }
    for k in CUTOFFS:
        counts[f"returned@{k}"] = len(keys[:k])
        counts[f"hits@{k}"] = sum(key in gold.counts for key in keys[:k])
    return counts


def count_rank(rank: int | None, *, attempted: bool = True) -> Counts:
    """One text's part in the measures of illustration, given where its own picture came."""
    return {
        "items": 1,
        "attempted": int(attempted),
        "top1": int(rank == 1),
        "top5": int(rank is not None and rank <= 5),
        "mrr": 1 / rank if rank else 0,
    }


def per_word(items: Iterable[tuple[Tally, Sequence[str]]]) -> Columns:
    """The counts of each gold tag over all pictures. A tag that is never gold has no recall."""
    counters: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for gold, guesses in items:
        keys = list(distinct(guesses, max(CUTOFFS)))
        counters["gold_tags"].update(gold.counts.keys())
        for k in CUTOFFS:
            counters[f"returned@{k}"].update(keys[:k])
            counters[f"hits@{k}"].update(gold.counts.keys() & keys[:k])
    words = sorted(counters["gold_tags"])
    return {name: [counter[word] for word in words] for name, counter in counters.items()}


def as_columns(items: Sequence[Counts]) -> Columns:
    return {name: [counts[name] for counts in items] for name in items[0]}


def add_up(items: Iterable[Counts]) -> Counts:
    totals: defaultdict[str, float] = defaultdict(int)
    for counts in items:
        for name, value in counts.items():
            totals[name] += value
    return totals


def scores(totals: Counts) -> dict[str, float]:
    """Percentages, with top K pooled."""
    columns = {name: [total] for name, total in totals.items()}
    return {name: fraction.score for name, fraction in fractions(columns).items()}


def fractions(
    columns: Columns, averaging: Averaging = Averaging.POOLED, words: Columns | None = None
) -> dict[str, Fraction]:
    """Each measure that applies. Averaging by word needs the columns of `per_word` too."""
    counts = _arrays(columns)
    if "mrr" in counts:
        return {name: Fraction(counts[name], counts["items"]) for name in ILLUSTRATION_MEASURES}
    found = _top_k(_arrays(words) if words else counts, averaging)
    for task in ("best", "oot"):
        found[f"{task}_p"] = Fraction(counts[task], counts["attempted"])
        found[f"{task}_r"] = Fraction(counts[task], counts["items"])
        if counts["mode_items"].any():
            found[f"{task}_mode_p"] = Fraction(counts[f"{task}_mode"], counts["mode_attempted"])
            found[f"{task}_mode_r"] = Fraction(counts[f"{task}_mode"], counts["mode_items"])
    return found


def _top_k(counts: Mapping[str, Any], averaging: Averaging) -> dict[str, Fraction]:
    found = {}
    for k in CUTOFFS:
        hits, returned, wanted = counts[f"hits@{k}"], counts[f"returned@{k}"], counts["gold_tags"]
        found[f"p@{k}"] = Fraction(hits, returned)
        found[f"r@{k}"] = Fraction(hits, wanted)
        found[f"f1@{k}"] = Fraction(2 * hits, returned + wanted)
    if averaging is Averaging.POOLED:
        return found
    # A picture with no tags has no precision. A word that is never given has one of 0.
    always = averaging is Averaging.WORD
    return {
        name: Fraction(part.each, ((part.denominators > 0) | always).astype(float))
        for name, part in found.items()
    }


def _arrays(columns: Columns) -> dict[str, NDArray[np.float64]]:
    return {name: np.array(column, float) for name, column in columns.items()}


def _best(gold: Tally, keys: Sequence[str]) -> float:
    return _share(gold, keys) / len(keys) if keys else 0.0


def _share(gold: Tally, keys: Sequence[str]) -> float:
    won = sum(gold.counts[key] for key in keys)
    return won / gold.counts.total() if won else 0.0


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0

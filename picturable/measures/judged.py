"""Precision by people's judgments of the tags that systems gave, which needs no gold tag."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.text.keys import Key


class Judgment(NamedTuple):
    """How many people marked a tag of a picture right, and how many wrong."""

    tag: str
    right: int
    wrong: int


def measures(cutoffs: Sequence[int]) -> list[str]:
    return [f"judged_{name}@{k}" for k in cutoffs for name in ("p", "coverage")]


def coverage_of(measure: str) -> str | None:
    """Names the coverage that goes with a judged precision. Other measures have none."""
    return measure.replace("_p@", "_coverage@") if measure.startswith("judged_p@") else None


def shares_right(judgments: Iterable[Judgment], key: Key) -> dict[str, float]:
    right, marks = Counter[str](), Counter[str]()
    for judgment in judgments:
        right[key(judgment.tag)] += judgment.right
        marks[key(judgment.tag)] += judgment.right + judgment.wrong
    return {tag: right[tag] / count for tag, count in marks.items() if count}


def count(keys: Sequence[str], cutoffs: Sequence[int], shares: Mapping[str, float]) -> Counts:
    counts: dict[str, float] = {}
    for k in cutoffs:
        judged = [shares[key] for key in keys[:k] if key in shares]
        counts |= {f"judged@{k}": len(judged), f"judged_right@{k}": sum(judged)}
    return counts


def fractions(columns: Columns, cutoffs: Sequence[int]) -> dict[str, Fraction]:
    measured = {}
    for k in cutoffs:
        if f"judged@{k}" in columns:
            measured[f"judged_p@{k}"] = Fraction.of(columns, f"judged_right@{k}", f"judged@{k}")
            measured[f"judged_coverage@{k}"] = Fraction.of(columns, f"judged@{k}", f"returned@{k}")
    return measured

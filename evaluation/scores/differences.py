"""On how many items one row beats another, and where it gains most."""

from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from common.deletions import conflict_if_deleted
from evaluation.models import Difference
from evaluation.scores.item_scores import item_scores
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.series import Series
from picturable.measures.significance import TIE_TOLERANCE
from picturable.systems.store import fingerprint

MAX_GAINS_SHOWN = 6

Gain = tuple[int, float | None, float | None]
"""An item with each row's score, which is None if the measure does not apply."""


class Outcome(NamedTuple):
    wins: int
    ties: int
    losses: int
    gains: tuple[list[Gain], list[Gain]]
    """For each of the two rows, the items on which it is furthest ahead."""


def between(scope: ScoreScope, rows: Sequence[Series], measure: str) -> Outcome:
    key = _cache_key(scope, rows, measure)
    if stored := Difference.objects.filter(fingerprint=key).first():
        return Outcome(*stored.outcome)
    outcome = _compare(*(item_scores(scope, series, measure) for series in rows))
    difference = Difference(dataset=scope.dataset, fingerprint=key, outcome=outcome)
    with conflict_if_deleted(scope.dataset):
        Difference.objects.bulk_create([difference], ignore_conflicts=True)
    return outcome


def are_stored(scope: ScoreScope, rows: Sequence[Series], measure: str) -> bool:
    return Difference.objects.filter(fingerprint=_cache_key(scope, rows, measure)).exists()


def _cache_key(scope: ScoreScope, rows: Sequence[Series], measure: str) -> str:
    subjects = [series.subject for series in rows]
    return fingerprint(scope.dataset.pk, scope.cache_key, measure, subjects)


def _compare(first: dict[int, float], second: dict[int, float]) -> Outcome:
    gaps = {item: first.get(item, 0) - second.get(item, 0) for item in first | second}
    wins = [item for item, gap in gaps.items() if gap > TIE_TOLERANCE]
    losses = [item for item, gap in gaps.items() if gap < -TIE_TOLERANCE]

    def largest(items: list[int]) -> list[Gain]:
        chosen = nlargest(MAX_GAINS_SHOWN, items, lambda item: abs(gaps[item]))
        return [(item, first.get(item), second.get(item)) for item in chosen]

    ties = len(gaps) - len(wins) - len(losses)
    return Outcome(len(wins), ties, len(losses), (largest(wins), largest(losses)))

"""The figures and charts of a campaign's front page."""

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean, median
from typing import Any, Self

from django.db.models import Count, Q, Sum

from annotation.models import Annotator, Campaign, State
from annotation.statistics import costs
from annotation.statistics.answers import ScoredAnswer, by_task, load_answers, tally_of
from corpus.models import Item
from picturable.measures import agreement, saturation
from picturable.measures.agreement import Answer
from picturable.measures.votes import Tally

Series = list[tuple[str, int]]

MAX_DISPUTED_SHOWN = 6
MAX_DISPUTED_STORED = 1000
MAX_GROWTH_ANNOTATORS, MAX_GROWTH_ITEMS = 10, 200
MAX_PACE_COLUMNS = 30
PACE_STEPS = [
    ("minute", timedelta(minutes=1), "%H:%M"),
    ("hour", timedelta(hours=1), "%H:00"),
    ("day", timedelta(days=1), "%d %b"),
    ("week", timedelta(weeks=1), "%d %b"),
]


@dataclass(frozen=True)
class Dashboard:
    """A campaign's statistics.

    Shares and agreements are percentages, and are None if there are too few answers.
    """

    items: int
    answers: int
    answers_wanted: int
    complete_items: int
    unreviewed: int
    is_model_labelled: bool
    median_seconds: float | None
    items_by_answers: Series
    pace_unit: str
    pace: Series
    pairwise: float | None
    items_by_agreement: Series
    alpha: float | None
    share_with_mode: float | None
    least_agreed: list[tuple[int, float]]
    """Task ids with their pairwise agreement, lowest first."""
    paid: costs.Totals
    growth: list[saturation.Stage]
    growth_items: int
    """The number of pictures that `growth` rests on."""

    @property
    def answers_left(self) -> int:
        return max(self.answers_wanted - self.answers, 0)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        work, pace = fields["paid"]
        typed = {
            "paid": costs.Totals(costs.PaidWork(*work), pace),
            "growth": list(map(saturation.Stage._make, fields["growth"])),
        }
        return cls(**{**fields, **typed})


class DashboardCount:
    """Adds up a campaign one task at a time, as a large one's answers would not fit in memory."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._unreviewed = 0
        self._is_model_labelled = False
        self._seconds = array("d")
        self._answers_by_minute = Counter[datetime]()
        self._items_by_answers = Counter[int]()
        self._items_by_having_mode = Counter[bool]()
        self._overlap_by_task: dict[int, float] = {}
        self._alpha = agreement.Alpha()
        self._fullest: list[list[Answer]] = []

    def add(self, answers: Sequence[ScoredAnswer]) -> None:
        """Adds all the answers to one task."""
        for answer in answers:
            self._unreviewed += answer.state == State.SUBMITTED
            if answer.answered_at:
                self._answers_by_minute[answer.answered_at.replace(second=0, microsecond=0)] += 1
        if counted := [answer for answer in answers if answer.counts]:
            self._items_by_answers[len(counted)] += 1
            self._is_model_labelled |= any(one.kind == Annotator.Kind.MODEL for one in counted)
            self._seconds.extend(one.seconds for one in counted if one.seconds is not None)
            self._add_agreement(counted)

    def _add_agreement(self, answers: Sequence[ScoredAnswer]) -> None:
        if sum(bool(answer.keys) for answer in answers) > 1:
            self._items_by_having_mode[tally_of(answers).mode is not None] += 1
        keys = [answer.keys for answer in answers if answer.has_known_author and answer.keys]
        if (overlap := agreement.pairwise(keys)) is not None:
            self._overlap_by_task[answers[0].task] = 100 * overlap
            self._alpha.add(keys)
            self._keep_if_fullest(keys)

    def _keep_if_fullest(self, keys: list[Answer]) -> None:
        """Keeps the first items that have the most answers so far, if that is two or more."""
        keys = keys[: min(self._campaign.annotators_per_item, MAX_GROWTH_ANNOTATORS)]
        most = len(self._fullest[0]) if self._fullest else 2
        if len(keys) > most:
            self._fullest = [keys]
        elif len(keys) == most and len(self._fullest) < MAX_GROWTH_ITEMS:
            self._fullest.append(keys)

    def dashboard(self) -> Dashboard:
        campaign, overlap = self._campaign, self._overlap_by_task
        tasks = campaign.tasks.wanted()
        size = tasks.aggregate(items=Count("pk"), seats=Sum("seats", default=0))
        target = campaign.annotators_per_item
        filled = Counter(min(count, target) for count in self._items_by_answers.elements())
        filled[0] = size["items"] - filled.total()
        modes = self._items_by_having_mode
        pace_unit, pace = _pace(self._answers_by_minute)
        return Dashboard(
            items=size["items"],
            answers=sum(self._items_by_answers.elements()),
            answers_wanted=size["seats"],
            complete_items=filled[target],
            unreviewed=self._unreviewed,
            is_model_labelled=self._is_model_labelled,
            median_seconds=median(self._seconds) if self._seconds else None,
            items_by_answers=[(str(count), filled[count]) for count in range(target + 1)],
            pace_unit=pace_unit,
            pace=pace,
            pairwise=fmean(overlap.values()) if overlap else None,
            items_by_agreement=_deciles(list(overlap.values())),
            alpha=self._alpha.value(),
            share_with_mode=100 * modes[True] / modes.total() if modes else None,
            least_agreed=sorted(overlap.items(), key=lambda pair: pair[1])[:MAX_DISPUTED_STORED],
            paid=costs.totals_of(costs.paid_work(campaign).values()),
            growth=saturation.stages(self._fullest) if self._fullest else [],
            growth_items=len(self._fullest),
        )


def disputed(campaign: Campaign, figures: Dashboard, shown: Q) -> list[tuple[Item, float, Tally]]:
    """Returns the items with the least agreement. `shown` selects tasks whose tags may be shown."""
    overlap = dict(figures.least_agreed)
    may_show = set(campaign.tasks.filter(shown, pk__in=overlap).values_list("pk", flat=True))
    lowest = [task for task in overlap if task in may_show][:MAX_DISPUTED_SHOWN]
    tasks = campaign.tasks.select_related("item__picture").in_bulk(lowest)
    answers = by_task(answer for answer in load_answers(campaign, lowest) if answer.counts)
    return [
        (tasks[task].item, overlap[task], tally_of(answers[task]))
        for task in lowest
        if task in answers
    ]


def _pace(moments: Counter[datetime]) -> tuple[str, Series]:
    """Counts answers per minute, hour, day or week, in the finest unit that fits the chart."""
    if not moments:
        return "", []
    span = max(moments) - min(moments)
    fitting = [
        (unit, step, label) for unit, step, label in PACE_STEPS if span < step * MAX_PACE_COLUMNS
    ]
    unit, step, label = fitting[0] if fitting else PACE_STEPS[-1]
    midnight = min(moments).replace(hour=0, minute=0, second=0, microsecond=0)
    counts = Counter((moment - midnight) // step for moment in moments.elements())
    columns = range(min(counts), max(counts) + 1)
    return unit, [((midnight + n * step).strftime(label), counts[n]) for n in columns]


def _deciles(percentages: Sequence[float]) -> Series:
    counts = Counter(min(int(value // 10), 9) for value in percentages)
    return [(f"{10 * tenth}", counts[tenth]) for tenth in range(10)] if counts else []

"""The figures and charts of a campaign's front page."""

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


def dashboard(campaign: Campaign, all_answers: Sequence[ScoredAnswer]) -> Dashboard:
    size = campaign.tasks.filter(is_withdrawn=False).aggregate(n=Count("pk"), seats=Sum("seats"))
    work = [answer for answer in all_answers if answer.counts]
    answers = by_task(work)
    tallies = {task: tally_of(task_answers) for task, task_answers in answers.items()}
    key_sets = {
        task: [answer.keys for answer in task_answers if answer.has_known_author]
        for task, task_answers in answers.items()
    }
    overlap = {
        task: 100 * value
        for task, keys in key_sets.items()
        if (value := agreement.pairwise(keys)) is not None
    }
    modes = [
        tallies[task].mode is not None
        for task, task_answers in answers.items()
        if len(task_answers) > 1
    ]
    seconds = [answer.seconds for answer in work if answer.seconds is not None]
    target = campaign.annotators_per_item
    filled = Counter(min(len(task_answers), target) for task_answers in answers.values())
    filled[0] = size["n"] - len(answers)
    pace_unit, pace = _pace([answer.answered_at for answer in all_answers if answer.answered_at])
    fullest = _fullest(list(key_sets.values()), target)
    return Dashboard(
        items=size["n"],
        answers=len(work),
        answers_wanted=size["seats"] or 0,
        complete_items=filled[target],
        unreviewed=sum(answer.state == State.SUBMITTED for answer in all_answers),
        is_model_labelled=any(answer.kind == Annotator.Kind.MODEL for answer in work),
        median_seconds=median(seconds) if seconds else None,
        items_by_answers=[(str(count), filled[count]) for count in range(target + 1)],
        pace_unit=pace_unit,
        pace=pace,
        pairwise=fmean(overlap.values()) if overlap else None,
        items_by_agreement=_deciles(list(overlap.values())),
        alpha=agreement.krippendorff_alpha(key_sets.values()),
        share_with_mode=100 * fmean(modes) if modes else None,
        least_agreed=sorted(overlap.items(), key=lambda pair: pair[1])[:MAX_DISPUTED_STORED],
        paid=costs.totals_of(costs.paid_work(campaign).values()),
        growth=saturation.stages(fullest) if fullest else [],
        growth_items=len(fullest),
    )


def _fullest(items: Sequence[list[Answer]], target: int) -> list[list[Answer]]:
    """Returns the first items that have the most answers so far, if that is two or more."""
    size = min(max(map(len, items), default=0), target, MAX_GROWTH_ANNOTATORS)
    full = [answers[:size] for answers in items if len(answers) >= size > 1]
    return full[:MAX_GROWTH_ITEMS]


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


def _pace(moments: Sequence[datetime]) -> tuple[str, Series]:
    """Counts answers per minute, hour, day or week, in the finest unit that fits the chart."""
    if not moments:
        return "", []
    span = max(moments) - min(moments)
    fitting = [
        (unit, step, label) for unit, step, label in PACE_STEPS if span < step * MAX_PACE_COLUMNS
    ]
    unit, step, label = fitting[0] if fitting else PACE_STEPS[-1]
    midnight = min(moments).replace(hour=0, minute=0, second=0, microsecond=0)
    counts = Counter((moment - midnight) // step for moment in moments)
    columns = range(min(counts), max(counts) + 1)
    return unit, [((midnight + n * step).strftime(label), counts[n]) for n in columns]


def _deciles(percentages: Sequence[float]) -> Series:
    counts = Counter(min(int(value // 10), 9) for value in percentages)
    return [(f"{10 * tenth}", counts[tenth]) for tenth in range(10)] if counts else []

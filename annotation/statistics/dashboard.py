"""The figures and charts of a campaign's front page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean, median

from django.db.models import Count, Q, Sum

from annotation.models import Annotator, Campaign, State
from annotation.statistics.answers import ScoredAnswer, by_task, load_answers
from corpus.models import Item
from picturable.measures import agreement
from picturable.measures.votes import Tally

Series = list[tuple[str, int]]

DISPUTED_SHOWN = 6
DISPUTED_KEPT = 1000
PACE_COLUMNS = 30
PACE_STEPS = [
    ("minute", timedelta(minutes=1), "%H:%M"),
    ("hour", timedelta(hours=1), "%H:00"),
    ("day", timedelta(days=1), "%d %b"),
    ("week", timedelta(weeks=1), "%d %b"),
]


@dataclass(frozen=True)
class Dashboard:
    """Shares and agreements are percentages, and None where too little has been answered."""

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
    """Tasks with their pairwise agreement, the lowest first."""


def dashboard(campaign: Campaign, everything: Sequence[ScoredAnswer]) -> Dashboard:
    size = campaign.tasks.filter(is_withdrawn=False).aggregate(n=Count("pk"), seats=Sum("seats"))
    work = [each for each in everything if each.counts]
    answers = by_task(work)
    tallies = {task: Tally([each.tags for each in given]) for task, given in answers.items()}
    sets = {
        task: [each.keys for each in given if each.is_someones] for task, given in answers.items()
    }
    overlap = {
        task: 100 * value
        for task, keys in sets.items()
        if (value := agreement.pairwise(keys)) is not None
    }
    modes = [tallies[task].mode is not None for task, given in answers.items() if len(given) > 1]
    seconds = [each.seconds for each in work if each.seconds is not None]
    target = campaign.annotators_per_item
    filled = Counter(min(len(given), target) for given in answers.values())
    filled[0] = size["n"] - len(answers)
    pace_unit, pace = _pace([each.answered_at for each in everything if each.answered_at])
    return Dashboard(
        items=size["n"],
        answers=len(work),
        answers_wanted=size["seats"] or 0,
        complete_items=filled[target],
        unreviewed=sum(each.state == State.SUBMITTED for each in everything),
        is_model_labelled=any(each.kind == Annotator.Kind.MODEL for each in work),
        median_seconds=median(seconds) if seconds else None,
        items_by_answers=[(str(count), filled[count]) for count in range(target + 1)],
        pace_unit=pace_unit,
        pace=pace,
        pairwise=fmean(overlap.values()) if overlap else None,
        items_by_agreement=_deciles(list(overlap.values())),
        alpha=agreement.krippendorff_alpha(sets.values()),
        share_with_mode=100 * fmean(modes) if modes else None,
        least_agreed=sorted(overlap.items(), key=lambda pair: pair[1])[:DISPUTED_KEPT],
    )


def disputed(campaign: Campaign, figures: Dashboard, shown: Q) -> list[tuple[Item, float, Tally]]:
    """`shown` picks the tasks whose tags may be displayed."""
    overlap = dict(figures.least_agreed)
    may_show = set(campaign.tasks.filter(shown, pk__in=overlap).values_list("pk", flat=True))
    lowest = [task for task in overlap if task in may_show][:DISPUTED_SHOWN]
    tasks = campaign.tasks.select_related("item__picture").in_bulk(lowest)
    answers = by_task(each for each in load_answers(campaign, lowest) if each.counts)
    return [
        (tasks[task].item, overlap[task], Tally([each.tags for each in answers[task]]))
        for task in lowest
    ]


def _pace(moments: Sequence[datetime]) -> tuple[str, Series]:
    """Answers in each minute, hour, day or week: the finest that fits the campaign's span."""
    if not moments:
        return "", []
    span = max(moments) - min(moments)
    unit, step, label = next(
        (each for each in PACE_STEPS if span < each[1] * PACE_COLUMNS), PACE_STEPS[-1]
    )
    midnight = min(moments).replace(hour=0, minute=0, second=0, microsecond=0)
    counts = Counter((moment - midnight) // step for moment in moments)
    columns = range(min(counts), max(counts) + 1)
    return unit, [((midnight + n * step).strftime(label), counts[n]) for n in columns]


def _deciles(percentages: Sequence[float]) -> Series:
    counts = Counter(min(int(value // 10), 9) for value in percentages)
    return [(f"{10 * tenth}", counts[tenth]) for tenth in range(10)] if counts else []

"""What a campaign's work earns. A practice picture or a questionnaire is paid as one picture."""

import math
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from statistics import median
from typing import NamedTuple

from django.db.models import Count, F, Max, Min, Sum

from annotation.models import PAID, Annotator, Campaign

SECONDS_PER_HOUR = 3600
CENT = Decimal("0.01")

Author = tuple[int, int | None]
"""The ids of an annotator and of their participation, if they have one."""


class PaidWork(NamedTuple):
    answers: int = 0
    steps: int = 0
    timed_answers: int = 0
    timed_seconds: float = 0
    seconds: float = 0
    """Work that was not timed counts at the person's mean time, or else at everyone's."""


class Totals(NamedTuple):
    """The figures from which the costs at any rate follow."""

    work: PaidWork
    median_answers_per_hour: float | None


class Costs(NamedTuple):
    so_far: Decimal
    to_finish: Decimal | None
    """At an hourly rate, this is None until some work has been timed."""
    median_hourly_pay: Decimal | None
    answers_left: int
    """This includes the answers to checks that go into no gold."""


def paid_work(campaign: Campaign) -> dict[Author, PaidWork]:
    """Returns the work of each annotator and participation. A model is not paid."""
    unpaid = (Annotator.Kind.MODEL, Annotator.Kind.COUNTS)
    answers = campaign.assignments.filter(state__in=PAID).exclude(annotator__kind__in=unpaid)
    rows = answers.values_list("annotator", "participation").annotate(
        Count("pk"), Count("seconds"), total=Sum("seconds", default=0)
    )
    work = {(row[0], row[1]): PaidWork(row[2], 0, *row[3:]) for row in rows}
    first_visits = dict(campaign.participations.values_list("annotator").annotate(Min("pk")))
    for pk, steps in campaign.enrolments.filter(paid_steps__gt=0).values_list(
        "annotator", "paid_steps"
    ):
        author = pk, first_visits.get(pk)
        work[author] = work.get(author, PaidWork())._replace(steps=steps)
    usual = _mean_seconds(_sum_of(work.values()))
    return {
        author: own._replace(seconds=(own.answers + own.steps) * (_mean_seconds(own) or usual))
        for author, own in work.items()
    }


def amount_for(campaign: Campaign, work: PaidWork) -> Decimal | None:
    if campaign.pay_rate is None:
        return None
    is_hourly = campaign.pay_unit == Campaign.PayUnit.HOUR
    units = Decimal(work.seconds) / SECONDS_PER_HOUR if is_hourly else work.answers + work.steps
    return (campaign.pay_rate * units).quantize(CENT, ROUND_HALF_UP)


def totals_of(people: Iterable[PaidWork]) -> Totals:
    everyone = list(people)
    paces = [SECONDS_PER_HOUR / mean for mean in map(_mean_seconds, everyone) if mean]
    return Totals(_sum_of(everyone), median(paces) if paces else None)


def costs_of(campaign: Campaign, totals: Totals, seats_left: int) -> Costs | None:
    work, pace = totals
    if campaign.pay_rate is None:
        return None
    answers, steps = _work_left(campaign, seats_left)
    left = PaidWork(answers, steps, seconds=(answers + steps) * _mean_seconds(work))
    is_hourly = campaign.pay_unit == Campaign.PayUnit.HOUR
    return Costs(
        so_far=amount_for(campaign, work) or Decimal(0),
        to_finish=None if is_hourly and not pace else amount_for(campaign, left),
        median_hourly_pay=hourly_pay(campaign, pace),
        answers_left=answers,
    )


def hourly_pay(campaign: Campaign, answers_per_hour: float | None) -> Decimal | None:
    if campaign.pay_rate is None or not answers_per_hour:
        return None
    is_hourly = campaign.pay_unit == Campaign.PayUnit.HOUR
    return campaign.pay_rate * Decimal(1 if is_hourly else answers_per_hour)


def _work_left(campaign: Campaign, seats_left: int) -> tuple[int, int]:
    """Estimates the answers and the steps that are still to be paid, if new people do the rest."""
    if not seats_left:
        return 0, 0
    free, checks = F("seats") - F("taken"), campaign.tasks.checks_in_use()
    check_seats = min(checks.aggregate(seats=Sum(free, default=0))["seats"], seats_left)
    other_seats, share = seats_left - check_seats, campaign.cap or campaign.size or 1
    checks_each = min(checks.count(), math.ceil(share / campaign.check_interval))
    most_free = campaign.tasks.wanted().aggregate(seats=Max(free, default=0))["seats"]
    people = max(math.ceil(other_seats / max(share - checks_each, 1)), most_free)
    questionnaires = bool(campaign.questions_before) + bool(campaign.questions_after)
    steps_each = campaign.practices.in_use().count() + questionnaires
    return other_seats + max(check_seats, people * checks_each), people * steps_each


def _sum_of(work: Iterable[PaidWork]) -> PaidWork:
    return PaidWork(*map(sum, zip(*work, strict=True)))


def _mean_seconds(work: PaidWork) -> float:
    return work.timed_seconds / work.timed_answers if work.timed_answers else 0

"""What a campaign's work earns. Practice, questionnaires and skipped pictures earn nothing."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from statistics import median
from typing import NamedTuple

from django.db.models import Count, Q, Sum

from annotation.models import PAID, Annotator, Campaign

SECONDS_PER_HOUR = 3600
CENT = Decimal("0.01")


class PaidWork(NamedTuple):
    answers: int = 0
    timed_answers: int = 0
    seconds: float = 0


class Totals(NamedTuple):
    """The figures from which the costs at any rate follow."""

    work: PaidWork
    median_answers_per_hour: float | None


class Costs(NamedTuple):
    so_far: Decimal
    to_finish: Decimal | None
    """At an hourly rate, this is None until some work has been timed."""
    median_hourly_pay: Decimal | None


def paid_work(campaign: Campaign, *only: Q) -> dict[tuple[int, int | None], PaidWork]:
    """Returns the work of each annotator and participation. A model is not paid."""
    unpaid = (Annotator.Kind.MODEL, Annotator.Kind.COUNTS)
    answers = campaign.assignments.filter(*only, state__in=PAID).exclude(annotator__kind__in=unpaid)
    rows = answers.values_list("annotator", "participation").annotate(
        Count("pk"), Count("seconds"), total=Sum("seconds", default=0)
    )
    return {(row[0], row[1]): PaidWork(*row[2:]) for row in rows}


def amount_for(campaign: Campaign, work: PaidWork) -> Decimal | None:
    if campaign.pay_rate is None:
        return None
    is_hourly = campaign.pay_unit == Campaign.PayUnit.HOUR
    units = Decimal(work.seconds) / SECONDS_PER_HOUR if is_hourly else work.answers
    return (campaign.pay_rate * units).quantize(CENT, ROUND_HALF_UP)


def totals_of(people: Iterable[PaidWork]) -> Totals:
    everyone = list(people)
    paces = [SECONDS_PER_HOUR * one.timed_answers / one.seconds for one in everyone if one.seconds]
    return Totals(
        PaidWork(*map(sum, zip(*everyone, strict=True))), median(paces) if paces else None
    )


def costs_of(campaign: Campaign, totals: Totals, answers_left: int) -> Costs | None:
    work, pace = totals
    if campaign.pay_rate is None:
        return None
    seconds_left = answers_left * work.seconds / max(work.timed_answers, 1)
    is_hourly = campaign.pay_unit == Campaign.PayUnit.HOUR
    left = PaidWork(answers_left, answers_left, seconds_left)
    return Costs(
        so_far=amount_for(campaign, work) or Decimal(0),
        to_finish=None if is_hourly and not pace else amount_for(campaign, left),
        median_hourly_pay=campaign.pay_rate * Decimal(1 if is_hourly else pace) if pace else None,
    )

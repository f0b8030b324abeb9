"""Giving one verdict to more answers than a request can."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.http import QueryDict
from django.urls import reverse

from annotation.models import Assignment, Campaign
from annotation.review import verdicts
from annotation.review.forms import ReviewFilter
from jobs import kinds, lifecycle, usage
from jobs.kinds import JobKind, Stage
from jobs.models import Job

IDS_PER_STEP = 2000


def is_large(work: QuerySet[Assignment]) -> bool:
    return work.order_by()[kinds.MAX_ITEMS_IN_A_REQUEST :].exists()


def refuse_during_job(campaign: Campaign) -> None:
    """A job could overturn a verdict that is given while it runs."""
    jobs = campaign.dataset.jobs.filter(kind=REVIEW.name, arguments__campaign=campaign.pk)
    usage.refuse_if_any(jobs.under_way(), campaign)


@transaction.atomic
def start_review(
    review_filter: ReviewFilter, shown_at: float, verdict: str, reason: str, **job_fields: Any
) -> Job:
    """Starts a job that gives the verdict to `review_filter.work_for_all(shown_at)`."""
    campaign = review_filter.campaign
    campaign.dataset.lock()
    refuse_during_job(campaign)
    if verdict == "reject":
        verdicts.check_reason(reason)
    return lifecycle.start(
        REVIEW,
        title=f"{verdict.capitalize()} answers in campaign {campaign}",
        subject=campaign.dataset.job_subject,
        arguments={
            "campaign": campaign.pk,
            "filter": review_filter.query,
            "shown_at": shown_at,
            "verdict": verdict,
            "reason": reason,
        },
        result_url=reverse("review", args=[campaign.name]),
        **job_fields,
    )


def _work_of(job: Job) -> QuerySet[Assignment]:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    review_filter = ReviewFilter(campaign, QueryDict(job.arguments["filter"]))
    return review_filter.work_for_all(job.arguments["shown_at"])


def _id_ranges(job: Job) -> Iterable[tuple[int, int]]:
    first, last = _work_of(job).aggregate(Min("pk"), Max("pk")).values()
    starts = range(first, last + 1, IDS_PER_STEP) if last else ()
    return ((start, min(start + IDS_PER_STEP - 1, last)) for start in starts)


def _judge(job: Job, id_range: tuple[int, int]) -> None:
    ids = list(_work_of(job).filter(pk__range=id_range).values_list("pk", flat=True))
    verdicts.give(job.arguments["verdict"], ids, job.arguments["reason"], job.owner)


REVIEW = JobKind("review", (Stage("verdicts", "Reviewing", _judge, _id_ranges),))

"""The job that gives one verdict to all the answers that a filter finds."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.http import QueryDict
from django.urls import reverse

from annotation.models import Assignment, Campaign, State
from annotation.people import admission
from annotation.review import verdicts
from annotation.review.forms import ReviewFilter
from jobs import lifecycle, usage
from jobs.kinds import JobKind, Stage
from jobs.models import Job

IDS_PER_STEP = 2000
PARTICIPLES = {"approve": "approved", "reject": "rejected", "exclude": "left out"}


def refuse_during_job(campaign: Campaign) -> None:
    """A job could overturn a verdict that is given while it runs."""
    jobs = campaign.dataset.jobs.filter(kind=REVIEW.name, arguments__campaign=campaign.pk)
    usage.refuse_if_any(jobs.under_way(), campaign)


def start_review(
    review_filter: ReviewFilter, shown_at: float, verdict: str, reason: str, **job_fields: Any
) -> Job:
    """Starts a job that gives the verdict to `review_filter.work_for_all(shown_at)`."""
    campaign = review_filter.campaign
    if verdict == "reject":
        verdicts.check_reason(reason)
    # A filter may have to count the campaign, which is too slow to do under the lock.
    ends = review_filter.work_for_all(shown_at).aggregate(Min("pk"), Max("pk"))
    with transaction.atomic():
        campaign.dataset.lock()
        refuse_during_job(campaign)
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
                "ids": list(ends.values()),
            },
            result_url=f"{reverse('review', args=[campaign.name])}?{review_filter.query}",
            **job_fields,
        )


def _work_of(job: Job) -> QuerySet[Assignment]:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    review_filter = ReviewFilter(campaign, QueryDict(job.arguments["filter"]))
    return review_filter.work_for_all(job.arguments["shown_at"])


def _id_ranges(job: Job) -> Iterable[tuple[int, int]]:
    first, last = job.arguments["ids"]
    starts = range(first, last + 1, IDS_PER_STEP) if last else ()
    return ((start, min(start + IDS_PER_STEP - 1, last)) for start in starts)


def _judge(job: Job, id_range: tuple[int, int]) -> None:
    ids = list(_work_of(job).filter(pk__range=id_range).values_list("pk", flat=True))
    changed = verdicts.give(job.arguments["verdict"], ids, job.arguments["reason"], job.owner)
    with transaction.atomic():
        arguments = Job.objects.select_for_update().get(pk=job.pk).arguments
        arguments["changed"] = arguments.get("changed", 0) + changed
        Job.objects.filter(pk=job.pk).update(arguments=arguments)


def _sum_up(job: Job, chunk: None) -> None:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    reason = job.arguments["reason"].strip()
    judged = campaign.assignments.filter(reviewer=job.owner, state=State.REJECTED, reason=reason)
    changed = job.arguments.get("changed", 0)
    outcome, warning = outcome_of(campaign, job.arguments["verdict"], changed, judged)
    Job.objects.filter(pk=job.pk).update(outcome=outcome, warning=warning)


def outcome_of(
    campaign: Campaign, verdict: str, changed: int, judged: QuerySet[Assignment]
) -> tuple[str, str]:
    """Returns what was done, and a warning. Either may be empty."""
    done = PARTICIPLES[verdict]
    if not changed:
        return "", f"Nothing was {done}, because the chosen work already had a verdict."
    authors = campaign.annotators().filter(assignments__in=judged).distinct()
    barred = admission.barred(campaign, list(authors)) if verdict == "reject" else {}
    return f"{done.capitalize()} {changed:,}.", " ".join(
        f"{annotator} now has an approval rate of {rate:g}%, and gets no more work here. "
        "Approving their other work raises it."
        for annotator, rate in barred.items()
    )


REVIEW = JobKind(
    "review",
    (
        Stage("verdicts", "Reviewing", _judge, _id_ranges, weight=9),
        Stage("outcome", "Counting", _sum_up),
    ),
)

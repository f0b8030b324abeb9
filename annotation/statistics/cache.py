"""A campaign's figures. A small one is counted in the request, and a large one by a worker."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Sum
from django.utils import timezone

from annotation.models import ANSWERED, Campaign, StoredFigures
from annotation.statistics.annotators import AnnotatorFigures, figures_by_annotator
from annotation.statistics.answers import load_answers
from annotation.statistics.dashboard import Dashboard, dashboard
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job

MAX_ANSWERS_IN_A_REQUEST = 5_000
# While people work, figures are outdated as soon as they are counted.
PAUSE = timedelta(minutes=1)


@dataclass(frozen=True)
class Figures:
    dashboard: Dashboard | None
    """None until a worker has counted for the first time."""
    records: dict[int, AnnotatorFigures]
    """By annotator."""
    outdated_since: datetime | None = None
    job: Job | None = None


def figures_of(campaign: Campaign) -> Figures:
    stamp = _stamp(campaign)
    if sum(count for _, count, _ in stamp["answers"]) <= MAX_ANSWERS_IN_A_REQUEST:
        work = load_answers(campaign)
        return Figures(dashboard(campaign, work), figures_by_annotator(work))
    stored = StoredFigures.objects.filter(campaign=campaign).first()
    if stored is None:
        return Figures(None, {}, job=_count_soon(campaign))
    found = (
        Dashboard(**stored.dashboard),
        {pk: AnnotatorFigures(**each) for pk, each in stored.records},
    )
    if stored.stamp == stamp:
        return Figures(*found)
    is_due = timezone.now() - stored.counted_at > PAUSE
    return Figures(*found, stored.counted_at, _count_soon(campaign) if is_due else None)


def _stamp(campaign: Campaign) -> dict[str, Any]:
    """It changes with whatever the figures depend on, and takes only indexes to find."""
    answered = campaign.assignments.filter(state__in=ANSWERED).order_by("state")
    by_state = answered.values_list("state").annotate(Count("pk"), Sum("pk"))
    checks = campaign.tasks.filter(known_tags__isnull=False).values_list("pk", "known_tags")
    return {
        "answers": [[state, count, int(total)] for state, count, total in by_state],
        "checks": list(map(list, checks)),
        "withdrawn": list(campaign.tasks.filter(is_withdrawn=True).values_list("pk", flat=True)),
        "seats": campaign.annotators_per_item,
    }


def _count_soon(campaign: Campaign) -> Job:
    return lifecycle.start_once(
        COUNT,
        campaign.dataset.job_subject,
        {"campaign": campaign.pk},
        title=f"Count campaign {campaign}",
        result_url=campaign.get_absolute_url(),
    )


def _count(job: Job, chunk: None) -> None:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    # Before the work is read, so that what arrives meanwhile outdates these figures.
    fields: dict[str, Any] = {"stamp": _stamp(campaign), "counted_at": timezone.now()}
    work = load_answers(campaign)
    fields["dashboard"] = asdict(dashboard(campaign, work))
    fields["records"] = [(pk, asdict(record)) for pk, record in figures_by_annotator(work).items()]
    StoredFigures.objects.update_or_create(campaign=campaign, defaults=fields)


COUNT = JobKind("count-campaign", (Stage("count", "Counting", _count),), blocks_changes=False)

"""A campaign's statistics: counted in the request if it is small, or stored by a worker."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Sum
from django.utils import timezone

from annotation.models import ANSWERED, Annotator, Campaign, State, StoredFigures, StoredRecord
from annotation.statistics.annotators import AnnotatorFigures, Summary
from annotation.statistics.answers import answers_of_each_task
from annotation.statistics.dashboard import Dashboard, DashboardCount
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.text.keys import KEY_VERSION

MAX_ANSWERS_IN_A_REQUEST = 5_000
# The shortest time between two counts. While people work, every count is outdated at once.
PAUSE = timedelta(minutes=1)


@dataclass(frozen=True)
class Figures:
    dashboard: Dashboard | None
    """The dashboard is None until a worker has counted for the first time."""
    records: dict[int, AnnotatorFigures]
    """Annotators' statistics, by their ids."""
    counted_at: datetime | None = None
    """The moment that a worker's figures describe."""
    job: Job | None = None


def figures_of(campaign: Campaign, annotators: Sequence[Annotator] = ()) -> Figures:
    """Returns the dashboard, and at least the records of `annotators`."""
    answers = campaign.assignments.filter(state__in=(*ANSWERED, State.WITHDRAWN))
    if not answers[MAX_ANSWERS_IN_A_REQUEST:].exists():
        return Figures(*_counted(campaign))
    stored = StoredFigures.objects.filter(campaign=campaign).defer("stamp").first()
    if stored is None:
        return Figures(None, {}, job=_start_count(campaign))
    records = StoredRecord.objects.filter(campaign=campaign, annotator__in=annotators)
    return Figures(
        Dashboard.from_json(stored.dashboard),
        {record.annotator_id: AnnotatorFigures(**record.figures) for record in records},
        stored.counted_at,
        _start_count(campaign) if timezone.now() - stored.stored_at > PAUSE else None,
    )


def _counted(campaign: Campaign) -> tuple[Dashboard, dict[int, AnnotatorFigures]]:
    count, summaries = DashboardCount(campaign), defaultdict[int, Summary](Summary)
    for answers in answers_of_each_task(campaign):
        count.add(answers)
        for answer in answers:
            summaries[answer.annotator].add(answer)
    return count.dashboard(), {pk: summary.figures() for pk, summary in summaries.items()}


def _stamp(campaign: Campaign) -> dict[str, Any]:
    """Returns a value that changes whenever the statistics would, and is far quicker to find."""
    answered = campaign.assignments.filter(state__in=(*ANSWERED, State.WITHDRAWN)).order_by("state")
    by_state = answered.values_list("state").annotate(Count("pk"), Sum("pk"))
    checks = campaign.tasks.checks().values_list("pk", "known_tags")
    return {
        "answers": [[state, count, int(total)] for state, count, total in by_state],
        "checks": list(map(list, checks)),
        "withdrawn": list(campaign.tasks.filter(is_withdrawn=True).values_list("pk", flat=True)),
        "seats": campaign.annotators_per_item,
        "key": KEY_VERSION,
    }


def _start_count(campaign: Campaign) -> Job:
    return lifecycle.start_once(
        COUNT,
        campaign.dataset.job_subject,
        {"campaign": campaign.pk},
        title=f"Count campaign {campaign}",
        result_url=campaign.get_absolute_url(),
    )


def _count(job: Job, chunk: None) -> None:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    # The stamp is taken before the answers are read, so that an answer which arrives meanwhile
    # causes another count.
    counted_at, stamp = timezone.now(), _stamp(campaign)
    stored = StoredFigures.objects.filter(campaign=campaign).first()
    if stored and stored.stamp == stamp:
        stored.counted_at = counted_at
        stored.save()
        return
    dashboard, figures = _counted(campaign)
    records = [
        StoredRecord(campaign=campaign, annotator_id=pk, figures=asdict(own))
        for pk, own in figures.items()
    ]
    fields = {"stamp": stamp, "counted_at": counted_at, "dashboard": asdict(dashboard)}
    with transaction.atomic():
        StoredFigures.objects.update_or_create(campaign=campaign, defaults=fields)
        StoredRecord.objects.filter(campaign=campaign).delete()
        StoredRecord.objects.bulk_create(records, batch_size=1000)


COUNT = JobKind("count-campaign", (Stage("count", "Counting", _count),), blocks_changes=False)

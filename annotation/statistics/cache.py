"""A campaign's statistics: computed in the request if it is small, or cached by a worker."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Sum
from django.utils import timezone

from annotation.models import ANSWERED, Campaign, State, StoredFigures
from annotation.statistics.annotators import AnnotatorFigures, figures_by_annotator
from annotation.statistics.answers import load_answers
from annotation.statistics.dashboard import Dashboard, dashboard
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
    """Each annotator's statistics, by the annotator's id."""
    outdated_since: datetime | None = None
    job: Job | None = None


def figures_of(campaign: Campaign) -> Figures:
    stamp = _stamp(campaign)
    if sum(count for _, count, _ in stamp["answers"]) <= MAX_ANSWERS_IN_A_REQUEST:
        work = load_answers(campaign)
        return Figures(dashboard(campaign, work), figures_by_annotator(work))
    stored = StoredFigures.objects.filter(campaign=campaign).first()
    if stored is None:
        return Figures(None, {}, job=_start_count(campaign))
    cached = Dashboard.from_json(stored.dashboard)
    records = {pk: AnnotatorFigures(**record) for pk, record in stored.records}
    if stored.stamp == stamp:
        return Figures(cached, records)
    is_due = timezone.now() - stored.counted_at > PAUSE
    job = _start_count(campaign) if is_due else None
    return Figures(cached, records, outdated_since=stored.counted_at, job=job)


def _stamp(campaign: Campaign) -> dict[str, Any]:
    """Returns a value that changes whenever the statistics would. Its queries read only indexes."""
    answered = campaign.assignments.filter(state__in=(*ANSWERED, State.WITHDRAWN)).order_by("state")
    by_state = answered.values_list("state").annotate(Count("pk"), Sum("pk"))
    checks = campaign.tasks.filter(known_tags__isnull=False).values_list("pk", "known_tags")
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
    # marks these statistics as outdated.
    fields: dict[str, Any] = {"stamp": _stamp(campaign), "counted_at": timezone.now()}
    work = load_answers(campaign)
    fields["dashboard"] = asdict(dashboard(campaign, work))
    fields["records"] = [(pk, asdict(record)) for pk, record in figures_by_annotator(work).items()]
    StoredFigures.objects.update_or_create(campaign=campaign, defaults=fields)


COUNT = JobKind("count-campaign", (Stage("count", "Counting", _count),), blocks_changes=False)

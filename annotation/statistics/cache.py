"""A campaign's statistics: counted in the request if it is small, or stored by a worker."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, Sum
from django.utils import timezone

from annotation.models import ANSWERED, Annotator, Campaign, State, StoredFigures, StoredRecord
from annotation.statistics.annotators import NO_FINDING, AnnotatorFigures, Summary
from annotation.statistics.answers import answers_in_batches, by_task
from annotation.statistics.dashboard import Dashboard, DashboardCount
from annotation.statistics.signs import CampaignScreening, stored_runs
from jobs import kinds, lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.text.keys import KEY_VERSION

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
    """Returns the dashboard, and at least the records of `annotators` and of those with signs."""
    answers = campaign.assignments.filter(state__in=(*ANSWERED, State.WITHDRAWN))
    if not answers[kinds.MAX_ANSWERS_IN_A_REQUEST :].exists():
        return count(campaign)
    stored = StoredFigures.objects.filter(campaign=campaign).defer("stamp").first()
    if stored is None:
        return Figures(None, {}, job=_start_count(campaign))
    records = StoredRecord.objects.filter(
        Q(annotator__in=annotators) | Q(has_signs=True), campaign=campaign
    )
    return Figures(
        Dashboard.from_json(stored.dashboard),
        {record.annotator_id: AnnotatorFigures(**record.figures) for record in records},
        stored.counted_at,
        _start_count(campaign) if timezone.now() - stored.stored_at > PAUSE else None,
    )


def count(campaign: Campaign) -> Figures:
    """Counts afresh, however large the campaign is."""
    totals, summaries = DashboardCount(campaign), defaultdict[int, Summary](Summary)
    screening = CampaignScreening(campaign)
    for batch in answers_in_batches(campaign):
        screening.add(batch)
        for answers in by_task(batch).values():
            totals.add(answers)
        for answer in batch:
            summaries[answer.annotator].add(answer)
    findings = screening.findings()
    records = {
        pk: summaries[pk].figures(findings.get(pk, NO_FINDING)) for pk in {*summaries, *findings}
    }
    return Figures(totals.dashboard(), records)


def _stamp(campaign: Campaign) -> dict[str, Any]:
    """Returns a value that changes whenever the statistics would, and is far quicker to find."""
    answered = campaign.assignments.filter(state__in=(*ANSWERED, State.WITHDRAWN)).order_by(
        "state", "is_extra"
    )
    by_state = answered.values_list("state", "is_extra").annotate(Count("pk"), Sum("pk"))
    checks = campaign.tasks.checks().values_list("pk", "known_tags")
    return {
        "answers": [[*group, int(total)] for *group, total in by_state],
        "skipped_checks": campaign.assignments.skipped_checks().count(),
        "excluded": sorted(campaign.enrolments.excluded().values_list("annotator", flat=True)),
        "steps": campaign.enrolments.aggregate(total=Sum("paid_steps"))["total"],
        "runs": stored_runs(campaign),
        "checks": list(map(list, checks)),
        "withdrawn": list(campaign.tasks.filter(is_withdrawn=True).values_list("pk", flat=True)),
        "rules": [campaign.annotators_per_item, campaign.min_tags],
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


def _store_count(job: Job, chunk: None) -> None:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    # The stamp is taken before the answers are read, so that an answer which arrives meanwhile
    # causes another count.
    counted_at, stamp = timezone.now(), _stamp(campaign)
    stored = StoredFigures.objects.filter(campaign=campaign).first()
    if stored and stored.stamp == stamp:
        stored.counted_at = counted_at
        stored.save()
        return
    counted = count(campaign)
    assert counted.dashboard is not None
    records = [
        StoredRecord(
            campaign=campaign, annotator_id=pk, figures=asdict(record), has_signs=bool(record.signs)
        )
        for pk, record in counted.records.items()
    ]
    fields = {"stamp": stamp, "counted_at": counted_at, "dashboard": asdict(counted.dashboard)}
    with transaction.atomic():
        StoredFigures.objects.update_or_create(campaign=campaign, defaults=fields)
        StoredRecord.objects.filter(campaign=campaign).delete()
        StoredRecord.objects.bulk_create(records, batch_size=1000)


COUNT = JobKind("count-campaign", (Stage("count", "Counting", _store_count),), blocks_changes=False)

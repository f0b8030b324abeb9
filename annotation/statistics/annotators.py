"""Statistics for each annotator of a campaign."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from django.db.models import Count

from annotation.models import Annotator, Campaign, State
from annotation.people import admission
from annotation.statistics.answers import ScoredAnswer


@dataclass(frozen=True)
class AnnotatorFigures:
    """The statistics of one annotator's answers."""

    unreviewed: int
    approved: int
    rejected: int
    minutes: float
    median_seconds: float | None
    agreement: float | None
    """The mean overlap with other annotators, as a percentage."""
    checks_passed: int
    checks_seen: int


@dataclass(frozen=True)
class AnnotatorRow(AnnotatorFigures):
    annotator: Annotator
    skipped: int
    approval_rate: float | None
    """The percentage of the annotator's reviewed answers that were approved."""
    is_barred: bool
    is_member: bool


def figures_by_annotator(answers: Iterable[ScoredAnswer]) -> dict[int, AnnotatorFigures]:
    by_annotator = defaultdict(list)
    for answer in answers:
        by_annotator[answer.annotator].append(answer)
    return {annotator: summarise(group) for annotator, group in by_annotator.items()}


def annotator_rows(
    campaign: Campaign, annotators: Sequence[Annotator], records: Mapping[int, AnnotatorFigures]
) -> list[AnnotatorRow]:
    reviews = admission.records_of(annotators)
    members = set(campaign.memberships.values_list("annotator", flat=True))
    skipped_or_flagged = campaign.assignments.filter(state__in=(State.SKIPPED, State.FLAGGED))
    skipped = dict(skipped_or_flagged.values_list("annotator").annotate(Count("pk")))
    return [
        AnnotatorRow(
            **vars(records.get(annotator.pk) or summarise([])),
            annotator=annotator,
            skipped=skipped.get(annotator.pk, 0),
            approval_rate=reviews[annotator.pk].rate,
            is_barred=reviews[annotator.pk].bars_from(campaign),
            is_member=annotator.pk in members,
        )
        for annotator in annotators
    ]


def summarise(answers: Sequence[ScoredAnswer]) -> AnnotatorFigures:
    states = Counter(answer.state for answer in answers)
    seconds = [answer.seconds for answer in answers if answer.seconds is not None]
    overlaps = [answer.agreement for answer in answers if answer.agreement is not None]
    checks = [answer.passes_check for answer in answers if answer.passes_check is not None]
    return AnnotatorFigures(
        unreviewed=states[State.SUBMITTED],
        approved=states[State.APPROVED],
        rejected=states[State.REJECTED],
        minutes=sum(seconds) / 60,
        median_seconds=median(seconds) if seconds else None,
        agreement=100 * fmean(overlaps) if overlaps else None,
        checks_passed=sum(checks),
        checks_seen=len(checks),
    )

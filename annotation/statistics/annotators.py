"""What each annotator's answers add up to."""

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
    """What one person's answers add up to."""

    unreviewed: int
    approved: int
    rejected: int
    minutes: float
    median_seconds: float | None
    agreement: float | None
    """A percentage, as is `approval_rate`."""
    checks_passed: int
    checks_seen: int


@dataclass(frozen=True)
class AnnotatorRow(AnnotatorFigures):
    annotator: Annotator
    skipped: int
    approval_rate: float | None


def figures_by_annotator(work: Iterable[ScoredAnswer]) -> dict[int, AnnotatorFigures]:
    work_by = defaultdict(list)
    for each in work:
        work_by[each.annotator].append(each)
    return {annotator: _record(theirs) for annotator, theirs in work_by.items()}


def annotator_rows(
    campaign: Campaign, annotators: Sequence[Annotator], records: Mapping[int, AnnotatorFigures]
) -> list[AnnotatorRow]:
    rates = admission.approval_rates(annotators)
    passed_over = campaign.assignments.filter(state__in=(State.SKIPPED, State.FLAGGED))
    skipped = dict(passed_over.values_list("annotator").annotate(Count("pk")))
    return [
        AnnotatorRow(
            **vars(records.get(each.pk) or _record([])),
            annotator=each,
            skipped=skipped.get(each.pk, 0),
            approval_rate=rates[each.pk],
        )
        for each in annotators
    ]


def _record(work: Sequence[ScoredAnswer]) -> AnnotatorFigures:
    states = Counter(each.state for each in work)
    seconds = [each.seconds for each in work if each.seconds is not None]
    overlaps = [each.agreement for each in work if each.agreement is not None]
    checks = [each.passes_check for each in work if each.passes_check is not None]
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

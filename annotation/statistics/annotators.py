"""Statistics for each annotator of a campaign."""

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from django.db.models import Count, F, Q

from annotation.models import ANSWERED, Annotator, Assignment, Campaign, Enrolment, State
from annotation.people import admission
from annotation.statistics.answers import ScoredAnswer
from common.paging import MAX_COUNTED

# One short answer says nothing about its author.
MIN_SHORT_ANSWERS_SHOWN = 2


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
    nothing_more_fits: int


@dataclass(frozen=True)
class AnnotatorRow(AnnotatorFigures):
    annotator: Annotator
    skipped: int
    approval_rate: float | None
    """The percentage of the annotator's reviewed answers that were approved."""
    is_barred: bool
    is_member: bool
    skipped_checks: int
    enrolment: Enrolment | None


def annotator_rows(
    campaign: Campaign, annotators: Sequence[Annotator], records: Mapping[int, AnnotatorFigures]
) -> list[AnnotatorRow]:
    reviews = admission.records_of(annotators)
    memberships = campaign.memberships.filter(annotator__in=annotators)
    members = set(memberships.values_list("annotator", flat=True))
    skipped, skipped_checks = (
        dict(skips.filter(annotator__in=annotators).values_list("annotator").annotate(Count("pk")))
        for skips in (campaign.assignments.skipped(), campaign.assignments.skipped_checks())
    )
    enrolments = {
        one.annotator_id: one for one in campaign.enrolments.filter(annotator__in=annotators)
    }
    return [
        AnnotatorRow(
            **vars(records.get(annotator.pk) or Summary().figures()),
            annotator=annotator,
            skipped=skipped.get(annotator.pk, 0),
            approval_rate=reviews[annotator.pk].rate,
            is_barred=reviews[annotator.pk].bars_from(campaign),
            is_member=annotator.pk in members,
            skipped_checks=skipped_checks.get(annotator.pk, 0),
            enrolment=enrolments.get(annotator.pk),
        )
        for annotator in annotators
    ]


def often_short(campaign: Campaign) -> list[tuple[Annotator, int, int]]:
    """Returns those who said "Nothing more fits" in a third of their answers, with both counts.

    Only the campaign's latest answers count.
    """
    latest = campaign.assignments.filter(state__in=ANSWERED).order_by("-pk")[:MAX_COUNTED]
    answers = Assignment.objects.filter(pk__in=latest).values_list("annotator")
    counts = answers.annotate(short=Count("pk", filter=Q(nothing_more_fits=True)), all=Count("pk"))
    often = counts.filter(short__gte=MIN_SHORT_ANSWERS_SHOWN, all__lte=3 * F("short"))
    rows = list(often.order_by("-short"))
    people = Annotator.objects.select_related("user").in_bulk([row[0] for row in rows])
    return [(people[pk], short, total) for pk, short, total in rows]


class Summary:
    """Adds up answers without keeping them, as a large campaign's would not fit in memory."""

    def __init__(self) -> None:
        self._states, self._checks = Counter[str](), Counter[bool | None]()
        self._seconds, self._overlaps = array("d"), array("d")
        self._short_answers = 0

    def add(self, answer: ScoredAnswer) -> None:
        self._states[answer.state] += 1
        self._checks[answer.passes_check] += 1
        self._short_answers += answer.nothing_more_fits
        if answer.seconds is not None:
            self._seconds.append(answer.seconds)
        if answer.agreement is not None:
            self._overlaps.append(answer.agreement)

    def figures(self) -> AnnotatorFigures:
        return AnnotatorFigures(
            unreviewed=self._states[State.SUBMITTED],
            approved=self._states[State.APPROVED],
            rejected=self._states[State.REJECTED],
            minutes=sum(self._seconds) / 60,
            median_seconds=median(self._seconds) if self._seconds else None,
            agreement=100 * fmean(self._overlaps) if self._overlaps else None,
            checks_passed=self._checks[True],
            checks_seen=self._checks[True] + self._checks[False],
            nothing_more_fits=self._short_answers,
        )

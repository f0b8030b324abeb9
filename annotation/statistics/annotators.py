"""Statistics for each annotator of a campaign."""

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any

from django.db.models import Count

from annotation.models import Annotator, Campaign, Enrolment, State
from annotation.people import admission
from annotation.statistics.answers import ScoredAnswer
from picturable.measures.screening import Finding, Sign

NO_FINDING = Finding({}, None, [])
MAX_TWINS_NAMED = 5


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
    competence: float | None
    signs: dict[str, str]
    """A sentence for each `Sign` that the annotator has."""
    twins: list[int]

    @property
    def answers(self) -> int:
        return self.unreviewed + self.approved + self.rejected

    @property
    def sign_labels(self) -> list[str]:
        return [sign.label for sign in Sign if sign in self.signs]

    @property
    def doubt(self) -> tuple[int, float]:
        """The most doubtful person has the greatest value."""
        return len(self.signs), -(1 if self.competence is None else self.competence)

    def needs_look(self, enrolment: Enrolment | None) -> bool:
        """Whether the person has a sign, and work in the gold, that no admin has decided on."""
        if enrolment and (enrolment.exclusion_reason or enrolment.withdrawn_at):
            return False
        new_signs = self.signs.keys() - set(enrolment.cleared_signs if enrolment else ())
        return bool(new_signs and self.unreviewed + self.approved)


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
    twin_names: list[str] = field(default_factory=list)

    @property
    def reasons(self) -> list[str]:
        twins = ", ".join(self.twin_names) + ("…" if self.twins[MAX_TWINS_NAMED:] else "")
        return [
            f"{self.signs[sign]} See {twins}." if sign is Sign.COPY else self.signs[sign]
            for sign in Sign
            if sign in self.signs
        ]

    def as_json(self) -> dict[str, Any]:
        exclusion_reason = self.enrolment.exclusion_reason if self.enrolment else ""
        return {
            "annotator": str(self.annotator),
            "reasons": self.reasons,
            "signs": list(self.signs),
            "needs_look": self.needs_look(self.enrolment),
            "excluded": bool(exclusion_reason),
            "exclusion_reason": exclusion_reason,
            "answers": self.answers,
            "competence": self.competence,
            "agreement": self.agreement,
            "median_seconds": self.median_seconds,
            "checks_passed": self.checks_passed,
            "checks_seen": self.checks_seen + self.skipped_checks,
        }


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
        enrolment.annotator_id: enrolment
        for enrolment in campaign.enrolments.filter(annotator__in=annotators)
    }
    figures = {person.pk: records.get(person.pk) or Summary().figures() for person in annotators}
    twin_ids = {twin for record in figures.values() for twin in record.twins[:MAX_TWINS_NAMED]}
    twins = Annotator.objects.select_related("user").in_bulk(twin_ids)
    return [
        AnnotatorRow(
            **vars(figures[annotator.pk]),
            annotator=annotator,
            skipped=skipped.get(annotator.pk, 0),
            approval_rate=reviews[annotator.pk].rate,
            is_barred=reviews[annotator.pk].bars_from(campaign),
            is_member=annotator.pk in members,
            skipped_checks=skipped_checks.get(annotator.pk, 0),
            enrolment=enrolments.get(annotator.pk),
            twin_names=[str(twins[pk]) for pk in figures[annotator.pk].twins[:MAX_TWINS_NAMED]],
        )
        for annotator in annotators
    ]


def needing_a_look(campaign: Campaign, records: Mapping[int, AnnotatorFigures]) -> list[int]:
    """Returns the ids of those on whom an admin has yet to decide, the most doubtful first."""
    doubtful = {pk: record for pk, record in records.items() if record.signs}
    enrolments = campaign.enrolments.filter(annotator__in=doubtful)
    by_person = {enrolment.annotator_id: enrolment for enrolment in enrolments}
    undecided = [pk for pk, record in doubtful.items() if record.needs_look(by_person.get(pk))]
    return sorted(undecided, key=lambda pk: doubtful[pk].doubt, reverse=True)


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

    def figures(self, finding: Finding = NO_FINDING) -> AnnotatorFigures:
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
            competence=finding.competence,
            signs={sign.value: reason for sign, reason in finding.reasons.items()},
            twins=finding.twins,
        )

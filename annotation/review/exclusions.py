"""Leaving answers out of the gold while their authors are paid. Their pictures go to others."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction

from annotation.models import STANDING, Annotator, Assignment, Campaign, Exclusion, State
from annotation.work import queries, seats
from picturable.errors import Refusal

DEFAULT_REASON = "at the organiser’s review"
MAX_REASON_LENGTH = 1000
SEATED = (State.OPEN, *STANDING)


class Return(NamedTuple):
    """The answers that are no longer excluded."""

    in_gold: int
    without_room: int
    """Their pictures have got enough other answers meanwhile."""

    def __str__(self) -> str:
        stay = (
            "stays out, as its picture needs"
            if self.without_room == 1
            else "stay out, as their pictures need"
        )
        rest = f" {self.without_room:,} {stay} no more answers."
        answers = "answer is" if self.in_gold == 1 else "answers are"
        return f"{self.in_gold:,} {answers} back in the gold.{rest if self.without_room else ''}"


def exclude_answers(assignment_ids: Iterable[int], reason: str) -> int:
    """Returns how many answers changed."""
    reason = _checked(reason)
    return sum(_exclude(pk, Exclusion.ANSWER, reason) for pk in assignment_ids)


def include_answers(assignment_ids: Iterable[int]) -> Return:
    """The answers of a person who is left out stay out."""
    return _sum_of([_include(pk, Exclusion.ANSWER) for pk in assignment_ids])


@transaction.atomic
def exclude_person(campaign: Campaign, annotator: Annotator, reason: str) -> int:
    """Returns how many answers left the gold. The person gets no more pictures.

    A picture that they have open may still be sent, and is paid.
    """
    _lock(annotator)
    enrolment, _ = campaign.enrolments.get_or_create(annotator=annotator)
    if enrolment.exclusion_reason:
        return 0
    enrolment.exclusion_reason = _checked(reason)
    enrolment.save(update_fields=["exclusion_reason"])
    work = campaign.assignments.filter(annotator=annotator)
    count = work.counted().count()
    for pk in work.filter(exclusion="").order_by("task").values_list("pk", flat=True):
        _exclude(pk, Exclusion.PERSON)
    return count


def summary_of(annotator: Annotator, count: int) -> str:
    answers = f"{count:,} answer{'' if count == 1 else 's'}"
    return f"{annotator} is paid, but left out. The next gold lacks {answers} of theirs."


@transaction.atomic
def include_person(campaign: Campaign, annotator: Annotator) -> Return:
    """Answers that were left out one by one stay out."""
    _lock(annotator)
    campaign.enrolments.filter(annotator=annotator).update(exclusion_reason="")
    work = campaign.assignments.filter(annotator=annotator, exclusion=Exclusion.PERSON)
    ids = work.order_by("task").values_list("pk", flat=True)
    return _sum_of([_include(pk, Exclusion.PERSON) for pk in ids])


def _lock(annotator: Annotator) -> None:
    """The person's own claims and answers take this lock too."""
    Annotator.objects.select_for_update(no_key=True).get(pk=annotator.pk)


def _checked(reason: str) -> str:
    if "\0" in reason:
        raise Refusal("A reason cannot have a NUL character.", field="reason")
    if len(reason) > MAX_REASON_LENGTH:
        raise Refusal(f"A reason has at most {MAX_REASON_LENGTH:,} characters.", field="reason")
    return " ".join(reason.split()) or DEFAULT_REASON


@transaction.atomic
def _exclude(pk: int, exclusion: Exclusion, reason: str = "") -> bool:
    work = Assignment.objects.select_for_update().filter(pk=pk, exclusion="")
    assignment = work.exclude(state=State.WITHDRAWN).first()
    if assignment is None:
        return False
    work.update(exclusion=exclusion, exclusion_reason=reason, is_extra=True)
    if assignment.state in SEATED:
        seats.give_up(assignment)
    return True


@transaction.atomic
def _include(pk: int, exclusion: Exclusion) -> bool | None:
    """Returns whether an answer found room, or None if no answer came back."""
    assignment = Assignment.objects.select_for_update().filter(pk=pk, exclusion=exclusion).first()
    if assignment is None:
        return None
    author = assignment.campaign.enrolments.filter(annotator=assignment.annotator_id)
    stays_out = author.excluded().exists()
    assignment.exclusion, assignment.exclusion_reason = Exclusion.PERSON if stays_out else "", ""
    if not stays_out:
        assignment.is_extra = assignment.state in SEATED and not queries.take_seat(
            assignment.task_id
        )
    assignment.save()
    return not assignment.is_extra if assignment.state in STANDING and not stays_out else None


def _sum_of(outcomes: list[bool | None]) -> Return:
    return Return(outcomes.count(True), outcomes.count(False))

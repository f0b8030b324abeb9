"""Handing out assignments.

Tasks are filled one after another, so that a half-finished campaign already gives a usable gold.
"""

from enum import StrEnum
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from annotation.models import (
    ANSWERED,
    REVIEWED,
    Annotator,
    Assignment,
    Campaign,
    Participation,
    State,
)
from annotation.people import admission
from annotation.study import steps
from annotation.work import queries, seats
from annotation.work.transactions import prompt_transaction
from common.deletions import conflict_if_deleted
from picturable.errors import Forbidden


class NoWork(StrEnum):
    PAUSED = "paused"
    CAPPED = "capped"
    HELD_BY_OTHERS = "held-by-others"
    FINISHED = "finished"
    # Only `why_no_work` returns this value. `claim` raises an error that gives the approval rate.
    BARRED = "barred"


class Claim(NamedTuple):
    assignment_id: int
    done: int
    """How many pictures this person has tagged towards the campaign's cap."""


def claim(campaign: Campaign, user: User) -> Claim | NoWork:
    """Returns the user's open assignment, a new assignment, or the reason why there is none."""
    admission.check_member(campaign, user)
    _expire_leases(campaign, sparing=user)
    with conflict_if_deleted(campaign), prompt_transaction():
        # The lock serialises one person's requests, however many tabs they have open.
        locked = queries.lock_annotator(user.pk)
        if locked is None:
            admission.annotator_of(user)
            return claim(campaign, user)
        annotator, kind = locked
        steps.check_none_is_due(campaign, annotator)
        history = queries.history(annotator)
        count_by_state = {state: count for pk, state, count in history if pk == campaign.pk}
        done = sum(count_by_state.get(state, 0) for state in ANSWERED)
        if kind == Annotator.Kind.CROWD:
            done = _answers_in(current_participation(campaign, annotator))
        if State.OPEN in count_by_state:
            return _renew(campaign, annotator, done) or claim(campaign, user)
        may_be_barred = kind == Annotator.Kind.CROWD or any(
            state in REVIEWED for _, state, _ in history
        )
        # Someone who has had their share is told so, whatever has been rejected since.
        if may_be_barred and not is_capped(campaign, done):
            _check_approval(campaign, annotator)
        return _why_closed(campaign, done) or _take_a_seat(campaign, annotator, done)


def why_no_work(campaign: Campaign, annotator: Annotator) -> NoWork | None:
    """Returns why `claim` would find no work, or None if it would find some. Writes nothing."""
    if annotator.assignments.filter(campaign=campaign, state=State.OPEN).exists():
        return None
    if reason := _why_closed(campaign, answered_by(annotator, campaign)):
        return reason
    if queries.first_unseen_task(campaign.pk, annotator.pk, queries.IS_FREE):
        return NoWork.BARRED if admission.barred(campaign, [annotator]) else None
    return _why_none_is_free(campaign, annotator.pk)


def answered_by(annotator: Annotator, campaign: Campaign) -> int:
    """Counts the answers that the cap applies to. Each participation starts again from zero."""
    if annotator.kind == Annotator.Kind.CROWD:
        return _answers_in(current_participation(campaign, annotator.pk))
    return annotator.assignments.filter(campaign=campaign, state__in=ANSWERED).count()


def is_capped(campaign: Campaign, done: int) -> bool:
    return campaign.cap is not None and done >= campaign.cap


def current_participation(campaign: Campaign, annotator: int) -> Participation | None:
    return campaign.participations.filter(annotator=annotator).order_by("entered_at", "pk").last()


def _answers_in(participation: Participation | None) -> int:
    return participation.assignments.filter(state__in=ANSWERED).count() if participation else 0


def _check_approval(campaign: Campaign, annotator: int) -> None:
    if reason := admission.why_barred(campaign, Annotator.objects.get(pk=annotator)):
        raise Forbidden(reason)


def _expire_leases(campaign: Campaign, sparing: User) -> None:
    now = timezone.now()
    # Each assignment gets its own transaction, because a transaction that locked several tasks
    # could deadlock with another.
    for pk in queries.overdue_assignments(campaign.pk, now):
        with transaction.atomic():
            still_overdue = campaign.assignments.filter(pk=pk, state=State.OPEN, expires_at__lt=now)
            assignment = still_overdue.select_for_update().first()
            if assignment and assignment.annotator.user_id != sparing.pk:
                expire(assignment)


def expire(assignment: Assignment) -> None:
    assignment.state = State.EXPIRED
    assignment.save(update_fields=["state"])
    seats.give_up(assignment)


def _renew(campaign: Campaign, annotator: int, done: int) -> Claim | None:
    """Extends the open assignment's lease. Returns None if it just expired or is withdrawn."""
    held = campaign.assignments.filter(annotator=annotator, state=State.OPEN)
    if not held.update(expires_at=timezone.now() + campaign.lease):
        return None
    assignment = held.select_related("task").get()
    if assignment.task.is_withdrawn:
        expire(assignment)
        return None
    return Claim(assignment.pk, done)


def _why_closed(campaign: Campaign, done: int) -> NoWork | None:
    if is_capped(campaign, done):
        return NoWork.CAPPED
    return NoWork.PAUSED if campaign.is_paused or not campaign.is_ready else None


def _take_a_seat(campaign: Campaign, annotator: int, done: int) -> Claim | NoWork:
    def open_claim(task: int, *, is_extra: bool) -> Claim:
        now = timezone.now()
        pk = queries.open_assignment(
            campaign.pk, task, annotator, is_extra=is_extra, now=now, until=now + campaign.lease
        )
        return Claim(pk, done)

    # The first check is the second picture: early enough to test someone who tags only a few
    # pictures, but after one picture of practice.
    is_due = done % campaign.check_every == 1
    if is_due and (check := queries.first_unseen_task(campaign.pk, annotator, queries.IS_CHECK)):
        return open_claim(check, is_extra=not queries.take_seat(check))
    # On PostgreSQL someone may take the last seat between the two statements.
    while task := queries.first_unseen_task(campaign.pk, annotator, queries.IS_FREE):
        if queries.take_seat(task):
            return open_claim(task, is_extra=False)
    return _why_none_is_free(campaign, annotator)


def _why_none_is_free(campaign: Campaign, annotator: int) -> NoWork:
    may_return = queries.first_unseen_task(campaign.pk, annotator, queries.IS_HELD)
    return NoWork.HELD_BY_OTHERS if may_return else NoWork.FINISHED

"""Handing out assignments."""

from collections.abc import Mapping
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
from annotation.work import checks, drawing, queries, seats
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
    if campaign.max_failed_checks:
        _apply_stop_rule(campaign, admission.annotator_of(user))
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
        return _why_closed(campaign, done) or _take_a_seat(
            campaign, annotator, done, count_by_state
        )


def why_no_work(campaign: Campaign, annotator: Annotator) -> NoWork | None:
    """Returns why `claim` would find no work, or None if it would find some. Writes nothing."""
    if annotator.assignments.filter(campaign=campaign, state=State.OPEN).exists():
        return None
    if reason := _why_closed(campaign, answered_by(annotator, campaign)):
        return reason
    if queries.unseen_tasks(campaign.pk, annotator.pk, queries.IS_FREE):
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


def _apply_stop_rule(campaign: Campaign, annotator: Annotator) -> None:
    """Someone who has no work left has finished, whatever their checks."""
    if checks.has_failed_too_many(campaign, annotator.pk) and not why_no_work(campaign, annotator):
        campaign.enrolments.update_or_create(annotator=annotator, defaults={"is_stopped": True})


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


def _take_a_seat(
    campaign: Campaign, annotator: int, done: int, count_by_state: Mapping[str, int]
) -> Claim | NoWork:
    seen = sum(count_by_state.values()) - count_by_state.get(State.EXPIRED, 0)
    seed, window = f"{campaign.pk} {annotator}", drawing.window_of(campaign.size, campaign.cap)

    def draw(condition: str) -> int | None:
        tasks = queries.unseen_tasks(campaign.pk, annotator, condition, window)
        return drawing.draw(tasks, window, f"{seed} picture {seen}") if tasks else None

    def open_claim(task: int, *, is_extra: bool) -> Claim:
        now = timezone.now()
        pk = queries.open_assignment(
            campaign.pk, task, annotator, is_extra=is_extra, now=now, until=now + campaign.lease
        )
        return Claim(pk, done)

    def draw_free() -> int | None:
        # The browser may still have a draft for a picture that was left open.
        left_open = draw(queries.WAS_LEFT_OPEN) if State.EXPIRED in count_by_state else None
        return left_open or draw(queries.IS_FREE)

    task = draw_free()
    until_check = drawing.pictures_until_check(seen, campaign.check_interval, seed)
    if campaign.cap == 1:
        # A check would be this person's only picture, and everyone's.
        until_check = -1
    # If the work runs out before a check's place, the check comes last. It never comes alone.
    is_last = until_check >= 0 and done > 0 and seen % campaign.check_interval > 0
    check = draw(queries.IS_CHECK) if (until_check == 0 if task else is_last) else None
    if check and (task or not checks.was_last(campaign, annotator)):
        return open_claim(check, is_extra=not queries.take_seat(check))
    while task:
        if queries.take_seat(task):
            return open_claim(task, is_extra=False)
        # On PostgreSQL someone may take the last seat between two statements.
        task = draw_free()
    return _why_none_is_free(campaign, annotator)


def _why_none_is_free(campaign: Campaign, annotator: int) -> NoWork:
    may_return = queries.unseen_tasks(campaign.pk, annotator, queries.IS_HELD)
    return NoWork.HELD_BY_OTHERS if may_return else NoWork.FINISHED

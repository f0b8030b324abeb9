"""Storing an annotator's answer: tags, or a reason to skip the picture."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from annotation.models import ANSWERED, STANDING, Annotator, Assignment, State, Task
from annotation.work import claims, completions, queries, seats
from annotation.work.details import WorkDetails
from annotation.work.picks import accept
from annotation.work.transactions import prompt_transaction
from picturable.errors import Conflict, Forbidden, NotFound, Refusal
from picturable.formats.tag_files.answer import Pick

FLAGS_TO_WITHDRAW = 2


def submit(
    user: User,
    assignment_id: int,
    picked: Sequence[Pick],
    *,
    nothing_more_fits: bool = False,
    seconds: float | None = None,
    has_pasted: bool = False,
) -> None:
    """Stores the picked tags. Sending the same tags again changes nothing."""
    work = own_assignment(user, assignment_id)
    # The minimum may have been raised since these tags were first accepted.
    rules = work._replace(min_tags=0) if work.state in ANSWERED else work
    picks = accept(rules, picked, nothing_more_fits=nothing_more_fits)
    now = timezone.now()
    facts: dict[str, Any] = {
        "answered_at": now,
        "seconds": work.seconds_until(now, seconds),
        "nothing_more_fits": not work.pool and len(picks) < work.min_tags,
        "has_pasted": has_pasted,
    }
    with prompt_transaction():
        annotator, kind = _lock_annotator(user)
        if not queries.submit_if_open(assignment_id, **facts):
            assignment = _lock_assignment(assignment_id)
            if assignment.state in ANSWERED:
                _check_resend(assignment, picks)
                return
            _take_seat_again(assignment)
            Assignment.objects.filter(pk=assignment_id).update(state=State.SUBMITTED, **facts)
        queries.insert_tags(assignment_id, picks)
        if kind == Annotator.Kind.CROWD:
            completions.credit(assignment_id, annotator)


def skip(user: User, assignment_id: int, reason: str, *, flag: bool) -> None:
    """Frees the task for another annotator. A flag also reports the picture to the admins."""
    if not reason.strip():
        raise Refusal(_("Say why you are skipping this picture."))
    own_assignment(user, assignment_id)
    with prompt_transaction():
        annotator, kind = _lock_annotator(user)
        assignment = _lock_assignment(assignment_id)
        if assignment.state in ANSWERED:
            raise Conflict(_("You have already sent tags for this picture. They are kept."))
        held_a_seat = assignment.state == State.OPEN
        if held_a_seat or assignment.state == State.EXPIRED:
            assignment.state = State.FLAGGED if flag else State.SKIPPED
            assignment.reason, assignment.answered_at = reason.strip(), timezone.now()
            assignment.save()
        if held_a_seat:
            seats.give_up(assignment)
        if (
            flag
            and assignment.task.assignments.filter(state=State.FLAGGED).count() >= FLAGS_TO_WITHDRAW
        ):
            # Nobody else should have to see the picture before an admin has. A task with answers is
            # not withdrawn, because flags must never hide answers, and nor is a check item.
            unanswered = ~Exists(assignment.task.assignments.filter(state__in=STANDING))
            flagged = Task.objects.filter(
                unanswered, pk=assignment.task_id, known_tags__isnull=True
            )
            flagged.update(is_withdrawn=True)
        if kind == Annotator.Kind.CROWD:
            completions.credit(assignment_id, annotator)


def own_assignment(user: User, assignment_id: int) -> WorkDetails:
    work = queries.offered(assignment_id, user.pk)
    if work is None:
        raise _no_assignment(assignment_id)
    return work


def _no_assignment(assignment_id: int) -> NotFound:
    return NotFound(_("You have no assignment %(number)s.") % {"number": assignment_id})


def _lock_annotator(user: User) -> tuple[int, str]:
    locked = queries.lock_annotator(user.pk)
    if locked is None:
        raise Forbidden(_("Your account has been removed."))
    return locked


def _lock_assignment(assignment_id: int) -> Assignment:
    """A withdrawal, or the campaign's deletion, may have deleted it since it was read."""
    assignment = Assignment.objects.select_for_update().filter(pk=assignment_id).first()
    if assignment is None:
        raise _no_assignment(assignment_id)
    return assignment


def _check_resend(assignment: Assignment, picks: list[Pick]) -> None:
    if list(assignment.tags.values_list(*Pick._fields)) != picks:
        raise Conflict(_("You have already sent other tags for this picture. They are kept."))


def _take_seat_again(assignment: Assignment) -> None:
    """Takes a seat for an answer that arrives after its lease expired, if there is still room."""
    if assignment.state == State.WITHDRAWN:
        raise Conflict(_("You have withdrawn from this study."))
    if assignment.state != State.EXPIRED:
        raise Conflict(_("You have already skipped this picture."))
    campaign = assignment.campaign
    if campaign.enrolments.filter(annotator=assignment.annotator, has_declined=True).exists():
        raise Conflict(_("You have declined to take part, so these tags are not stored."))
    still_open = assignment.annotator.assignments.filter(campaign=campaign, state=State.OPEN)
    taken = claims.answered_by(assignment.annotator, campaign) + still_open.count()
    if claims.is_capped(campaign, taken):
        raise Conflict(_("Time ran out on this picture, and you have had your share of others."))
    if not assignment.is_extra and not queries.take_seat(assignment.task_id):
        raise Conflict(_("Time ran out on this picture, and it has gone to someone else."))

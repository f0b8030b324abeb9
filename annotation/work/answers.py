"""Storing an annotator's answer: tags, or a reason to skip the picture."""

from collections.abc import Sequence

from django.db.models import Exists
from django.utils import timezone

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
    user: User, assignment_id: int, picked: Sequence[Pick], *, nothing_more_fits: bool = False
) -> None:
    """Stores the picked tags. Sending the same tags again changes nothing."""
    work = own_assignment(user, assignment_id)
    # The minimum may have been raised since these tags were first accepted.
    rules = work._replace(min_tags=0) if work.state in ANSWERED else work
    picks = accept(rules, picked, nothing_more_fits=nothing_more_fits)
    is_short = not work.pool and len(picks) < work.min_tags
    now = timezone.now()
    # Time beyond the lease was spent away from the page.
    seconds = min((now - work.claimed_at).total_seconds(), work.lease) if work.claimed_at else None
    with prompt_transaction():
        annotator, kind = _lock_annotator(user)
        if not queries.submit_if_open(assignment_id, now, seconds, is_short):
            assignment = _lock_assignment(assignment_id)
            if assignment.state in ANSWERED:
                _check_resend(assignment, picks)
                return
            _take_seat_again(assignment)
            assignment.state = State.SUBMITTED
            assignment.answered_at, assignment.seconds = now, seconds
            assignment.nothing_more_fits = is_short
            assignment.save()
        queries.insert_tags(assignment_id, picks)
        if kind == Annotator.Kind.CROWD:
            completions.credit(assignment_id, annotator)


def skip(user: User, assignment_id: int, reason: str, *, flag: bool) -> None:
    """Frees the task for another annotator. A flag also reports the picture to the admins."""
    if not reason.strip():
        raise Refusal("Say why you are skipping this picture.")
    own_assignment(user, assignment_id)
    with prompt_transaction():
        annotator, kind = _lock_annotator(user)
        assignment = _lock_assignment(assignment_id)
        if assignment.state in ANSWERED:
            raise Conflict("You have already sent tags for this picture. They are kept.")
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
        raise NotFound(f"You have no assignment {assignment_id}.")
    return work


def _lock_annotator(user: User) -> tuple[int, str]:
    locked = queries.lock_annotator(user.pk)
    if locked is None:
        raise Forbidden("Your account has been removed.")
    return locked


def _lock_assignment(assignment_id: int) -> Assignment:
    """A withdrawal, or the campaign's deletion, may have deleted it since it was read."""
    assignment = Assignment.objects.select_for_update().filter(pk=assignment_id).first()
    if assignment is None:
        raise NotFound(f"You have no assignment {assignment_id}.")
    return assignment


def _check_resend(assignment: Assignment, picks: list[Pick]) -> None:
    if list(assignment.tags.values_list(*Pick._fields)) != picks:
        raise Conflict("You have already sent other tags for this picture. They are kept.")


def _take_seat_again(assignment: Assignment) -> None:
    """Takes a seat for an answer that arrives after its lease expired, if there is still room."""
    if assignment.state == State.WITHDRAWN:
        raise Conflict("You have withdrawn from this study.")
    if assignment.state != State.EXPIRED:
        raise Conflict("You have already skipped this picture.")
    campaign = assignment.campaign
    if campaign.enrolments.filter(annotator=assignment.annotator, has_declined=True).exists():
        raise Conflict("You have declined to take part, so these tags are not stored.")
    still_open = assignment.annotator.assignments.filter(campaign=campaign, state=State.OPEN)
    taken = claims.answered_by(assignment.annotator, campaign) + still_open.count()
    if claims.is_capped(campaign, taken):
        raise Conflict("Time ran out on this picture, and you have had your share of others.")
    if not assignment.is_extra and not queries.take_seat(assignment.task_id):
        raise Conflict("Time ran out on this picture, and it has gone to someone else.")

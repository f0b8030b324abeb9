"""Approving and rejecting answers."""

from collections.abc import Iterable

from django.db import transaction

from accounts.models import User
from annotation.models import ANSWERED, STANDING, Assignment, State
from annotation.work import queries, seats
from picturable.batches import batched
from picturable.errors import Refusal

APPROVALS_PER_BATCH = 500


def give(verdict: str, assignment_ids: Iterable[int], reason: str, reviewer: User | None) -> int:
    """`verdict` is "approve" or "reject". Returns how many assignments changed."""
    if verdict == "approve":
        return approve(assignment_ids, reviewer)
    return reject(assignment_ids, reason, reviewer)


def approve(assignment_ids: Iterable[int], reviewer: User | None) -> int:
    """Approves the assignments, even rejected ones, and returns how many changed."""
    changed = 0
    # Batches keep locks short, so approving a whole campaign keeps no annotator waiting.
    for batch in batched(assignment_ids, APPROVALS_PER_BATCH):
        work = Assignment.objects.filter(pk__in=batch)
        changed += work.filter(state=State.SUBMITTED).update(
            state=State.APPROVED, reviewer=reviewer
        )
        rejected = list(work.filter(state=State.REJECTED).values_list("pk", flat=True))
        changed += sum(_judge(pk, State.APPROVED, "", reviewer) for pk in rejected)
    return changed


def reject(assignment_ids: Iterable[int], reason: str, reviewer: User | None) -> int:
    """Rejects the assignments and returns how many changed. Their items go to other annotators."""
    check_reason(reason)
    return sum(_judge(pk, State.REJECTED, reason.strip(), reviewer) for pk in assignment_ids)


def check_reason(reason: str) -> None:
    if not reason.strip():
        raise Refusal("Give a reason for rejecting. The annotator will see it.")


@transaction.atomic
def _judge(pk: int, verdict: State, reason: str, reviewer: User | None) -> bool:
    work = Assignment.objects.select_for_update().filter(pk=pk, state__in=ANSWERED)
    assignment = work.exclude(state=verdict).first()
    if assignment is None:
        return False
    enrolment = assignment.campaign.enrolments.filter(annotator=assignment.annotator_id)
    if enrolment.withdrawn().exists():
        # The tags are gone, so approving a rejected answer only has it paid.
        return bool(work.update(state=State.WITHDRAWN, reason="", reviewer=reviewer))
    held_a_seat = assignment.state in STANDING
    assignment.state, assignment.reason, assignment.reviewer = verdict, reason, reviewer
    if verdict == State.APPROVED and not held_a_seat:
        # If the seat has gone to someone else, the answer counts for payment but not for the gold.
        assignment.is_extra = bool(assignment.exclusion) or not queries.take_seat(
            assignment.task_id
        )
    assignment.save()
    if verdict == State.REJECTED:
        seats.give_up(assignment)
    return True

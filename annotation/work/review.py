"""An admin's review: approving and rejecting answers, setting checks and withdrawing items."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from accounts.models import User
from annotation.models import ANSWERED, STANDING, Assignment, Campaign, Practice, State, Task
from annotation.work import queries, seats
from corpus.models import Dataset
from picturable.batches import batched
from picturable.errors import Conflict, NotFound, Refusal
from picturable.measures.top_k import tags_in
from picturable.measures.votes import Tally
from picturable.text.keys import Key

MATCHES_TO_PASS = 2
APPROVALS_PER_BATCH = 500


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
    if not reason.strip():
        raise Refusal("Give a reason for rejecting. The annotator will see it.")
    return sum(_judge(pk, State.REJECTED, reason.strip(), reviewer) for pk in assignment_ids)


@transaction.atomic
def _judge(pk: int, verdict: State, reason: str, reviewer: User | None) -> bool:
    work = Assignment.objects.select_for_update().filter(pk=pk, state__in=ANSWERED)
    assignment = work.exclude(state=verdict).first()
    if assignment is None:
        return False
    enrolment = assignment.campaign.enrolments.filter(annotator=assignment.annotator_id)
    if enrolment.exclude(withdrawn_at=None).exists():
        # The tags are gone, so approving a rejected answer only has it paid.
        return bool(work.update(state=State.WITHDRAWN, reason="", reviewer=reviewer))
    held_a_seat = assignment.state in STANDING
    assignment.state, assignment.reason, assignment.reviewer = verdict, reason, reviewer
    if verdict == State.APPROVED and not held_a_seat:
        # If the seat has gone to someone else, the answer counts for payment but not for the gold.
        assignment.is_extra = not queries.take_seat(assignment.task_id)
    assignment.save()
    if verdict == State.REJECTED:
        seats.give_up(assignment)
    return True


def find_task(campaign: Campaign, item_id: str) -> Task:
    task = campaign.tasks.filter(item__external_id=item_id).first()
    if task is None:
        raise NotFound(f"{campaign} has no item with the id “{item_id}”.")
    return task


def set_check(task: Task, known_tags: Iterable[str]) -> None:
    """Makes the task a check item. With no known tags, the task becomes ordinary again."""
    _refuse_if_practice(task)
    task.known_tags = pickable(task, known_tags) or None
    task.save(update_fields=["known_tags"])


def pickable(task: Task, known_tags: Iterable[str]) -> list[str]:
    """Returns the distinct tags, and refuses one that the campaign's rules let nobody give."""
    item, campaign = task.item, task.campaign
    known = item.key.distinct(known_tags)
    spellings = (item.text[start:end] for start, end, _ in (*task.offer.words, *task.offer.phrases))
    offered = set(item.key.distinct([*spellings, *task.offer.pool]))
    if campaign.spans == Campaign.Spans.ANY:
        offered |= tags_in(item.text, Tally([list(known.values())], item.key))
    not_offered = [spelling for key, spelling in known.items() if key not in offered]
    if not_offered and not campaign.own_words:
        raise Refusal(f"Nobody can pick “{not_offered[0]}”: it is no word or phrase of this text.")
    return list(known.values())


def _refuse_if_practice(task: Task) -> None:
    if Practice.objects.filter(task=task).exists():
        raise Conflict("This picture is for practice, so people know its answers.")


def passes_check(tags: Iterable[str], known_tags: Iterable[str], key: Key) -> bool:
    known = key.distinct(known_tags).keys()
    return len(known & set(map(key, tags))) >= min(MATCHES_TO_PASS, len(known))


@transaction.atomic
def set_withdrawn(task: Task, withdrawn: bool) -> None:
    """A withdrawn item is offered to nobody, and its tags stay out of exports and golds."""
    dataset = task.campaign.dataset
    dataset.lock()
    _refuse_if_practice(task)
    if not withdrawn:
        if not dataset.items.filter(pk=task.item_id).exists():
            raise Conflict(f"{dataset} excludes this picture. Bring it back in its gallery first.")
        # An admin has looked at the item and restored it, so its flags are dismissed.
        task.assignments.filter(state=State.FLAGGED).update(state=State.SKIPPED)
    task.is_withdrawn, task.is_withdrawn_by_exclusion = withdrawn, False
    task.save(update_fields=["is_withdrawn", "is_withdrawn_by_exclusion"])


def follow_exclusions(dataset: Dataset, **signal: Any) -> None:
    """Withdraws the tasks of excluded items, and brings them back with their items."""
    tasks = Task.objects.filter(campaign__dataset=dataset)
    tasks.filter(item__is_excluded=True, is_withdrawn=False).update(
        is_withdrawn=True, is_withdrawn_by_exclusion=True
    )
    tasks.filter(item__is_excluded=False, is_withdrawn_by_exclusion=True).update(
        is_withdrawn=False, is_withdrawn_by_exclusion=False
    )

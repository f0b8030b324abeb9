"""An admin's changes to single tasks: making them checks, and withdrawing them."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from annotation.models import Campaign, Practice, State, Task
from corpus.models import Dataset
from picturable.errors import Conflict, NotFound, Refusal
from picturable.measures.top_k import tags_in
from picturable.measures.votes import Tally
from picturable.text.keys import Key

MATCHES_TO_PASS = 2


def find_task(campaign: Campaign, item_id: str) -> Task:
    task = campaign.tasks.filter(item__external_id=item_id).first()
    if task is None:
        raise NotFound(f"{campaign} has no item with the id “{item_id}”.", field="item")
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
        raise Refusal(
            f"Nobody can pick “{not_offered[0]}”: it is no word or phrase of this text.",
            field="known_tags",
        )
    return list(known.values())


def _refuse_if_practice(task: Task) -> None:
    if Practice.objects.filter(task=task).exists():
        raise Conflict("This picture is for practice, so people know its answers.", field="item")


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
        if dataset.all_items.filter(pk=task.item_id, is_excluded=True).exists():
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

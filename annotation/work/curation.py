"""An admin's changes to single tasks: making them checks, and withdrawing them."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from annotation.models import Campaign, Practice, State, Task
from corpus.models import Dataset
from picturable.errors import Conflict, NotFound, Refusal
from picturable.measures.top_k import tags_in
from picturable.measures.votes import Tally


def task_for(campaign: Campaign, item_id: str) -> Task:
    """Returns the task of any item of the dataset. One that has to be made gets no seats."""
    item = campaign.dataset.items.exclude(analysis=None).filter(external_id=item_id).first()
    if item is None:
        raise NotFound(f"{campaign.dataset} has no item with the id “{item_id}”.", field="item")
    if task := campaign.tasks.filter(item=item).first():
        return task
    offer = campaign.kind.offers([item], campaign.kind.run_ids("")).get(item)
    if offer is None:
        raise Refusal(f"The runs have no tags for “{item_id}”.", field="item")
    offer.task = campaign.tasks.create(item=item, position=item.position, seats=0)
    offer.save()
    # The offer is packed until it is read again.
    return campaign.tasks.get(item=item)


@transaction.atomic
def add_check(campaign: Campaign, item_id: str, known_tags: Iterable[str]) -> None:
    campaign.dataset.lock()
    set_check(task_for(campaign, item_id), known_tags)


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

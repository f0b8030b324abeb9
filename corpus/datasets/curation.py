"""The changes that an admin can make after an import: excluding items, and making splits."""

import random
from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from corpus.datasets import surveys
from corpus.models import Dataset, Item, LookAlike, Split
from jobs.kinds import blocking
from picturable.batches import batched
from picturable.errors import Conflict, Refusal

items_excluded = Signal()
"""This signal is sent with `dataset`, so that its campaigns can withdraw the excluded items."""


@transaction.atomic
def set_excluded(dataset: Dataset, items: QuerySet[Item], *, excluded: bool) -> int:
    """Excludes or restores items, and returns how many changed.

    Nothing is deleted, so an exclusion can be undone.
    """
    _lock_while_idle(dataset)
    chosen = dataset.all_items.filter(pk__in=items.values("pk"), is_excluded=not excluded)
    if changed := chosen.update(is_excluded=excluded):
        dataset.revision += 1
        dataset.save(update_fields=["revision"])
        if excluded:
            items_excluded.send(Dataset, dataset=dataset)
    return changed


@transaction.atomic
def make_splits(dataset: Dataset, shares: Sequence[float], seed: int) -> dict[str, int]:
    """Splits the items at random, and returns the size of each split.

    `shares` are the proportions of train, dev and test. Near-duplicate pictures stay in one split.
    """
    if len(shares) != len(Split) or min(shares) < 0 or not 0 < sum(shares) < float("inf"):
        raise Refusal("Give three shares, for train, dev and test, such as 80, 10 and 10.")
    _lock_while_idle(dataset)
    if surveys.current(dataset) is None:
        raise Conflict(f"{dataset} has changed since it was counted. Count it again first.")
    group_of = dict(LookAlike.objects.filter(item__dataset=dataset).values_list("item", "group"))
    members = defaultdict(list)
    # Items are sorted by external id, so that the same items and seed give the same splits on any
    # installation.
    for _, pk in sorted(dataset.items.values_list("external_id", "pk")):
        members[group_of.get(pk, pk)].append(pk)
    groups = list(members.values())
    random.Random(seed).shuffle(groups)

    size = sum(map(len, groups))
    room = {split: size * share / sum(shares) for split, share in zip(Split, shares, strict=True)}
    chosen: dict[Split, list[int]] = {split: [] for split in Split}
    for group in groups:
        split = next(
            (candidate for candidate in reversed(Split) if room[candidate] >= len(group) / 2), None
        )
        split = split or max(room, key=room.__getitem__)
        chosen[split] += group
        room[split] -= len(group)
    for split, ids in chosen.items():
        for batch in batched(ids, 1000):
            Item.objects.filter(pk__in=batch).update(split=split)
    dataset.revision = dataset.split_revision = dataset.revision + 1
    dataset.save(update_fields=["revision", "split_revision"])
    sizes = {split.value: len(ids) for split, ids in chosen.items()}
    surveys.note_new_splits(dataset, sizes)
    return sizes


def _lock_while_idle(dataset: Dataset) -> None:
    dataset.lock()
    dataset.refresh_from_db()
    if blocking(dataset.jobs).exists():
        raise Conflict(f"A job is still working on {dataset}. Wait for it, or cancel it.")

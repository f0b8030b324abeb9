"""The changes that an admin can make after an import: excluding items, and making splits."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from corpus.datasets import surveys
from corpus.datasets.groups import groups_of
from corpus.golds.versions import CAPTIONS, make_caption_gold
from corpus.models import Dataset, GoldEntry, Item, Split
from jobs import usage
from picturable.batches import batched
from picturable.errors import Conflict, Refusal

exclusions_changed = Signal()
"""This signal is sent with `dataset`, so that its campaigns can follow the change."""


@transaction.atomic
def set_excluded(dataset: Dataset, items: QuerySet[Item], *, excluded: bool) -> int:
    """Excludes or restores items, and returns how many changed.

    Nothing is deleted, so an exclusion can be undone.
    """
    _lock_while_idle(dataset)
    chosen = dataset.all_items.filter(pk__in=items.values("pk"), is_excluded=not excluded)
    # Golds of earlier releases lack the items that were excluded during an import.
    in_gold = GoldEntry.objects.filter(gold=dataset.golds.filter(name=CAPTIONS).first())
    outside_gold = chosen.exclude(caption="").exclude(pk__in=in_gold.values("item"))
    needs_gold = not excluded and outside_gold.exists()
    if changed := chosen.update(is_excluded=excluded):
        dataset.revision += 1
        dataset.save(update_fields=["revision"])
        exclusions_changed.send(Dataset, dataset=dataset)
    if needs_gold:
        make_caption_gold(dataset)
    return changed


@transaction.atomic
def make_splits(dataset: Dataset, shares: Sequence[float], seed: int) -> dict[str, int]:
    """Splits the items at random, and returns the size of each split.

    `shares` are the proportions of train, dev and test. The items of a group stay in one split.
    """
    if len(shares) != len(Split) or min(shares) < 0 or not 0 < sum(shares) < float("inf"):
        raise Refusal("Give three shares, for train, dev and test, such as 80, 10 and 10.")
    _lock_while_idle(dataset)
    if surveys.current(dataset) is None:
        raise Conflict(f"{dataset} has changed since it was counted. Count it again first.")
    group_of = groups_of(dataset.items.all())
    members = defaultdict(list)
    # Items are sorted by external id, so that the same items and seed give the same splits on any
    # installation.
    for _, pk in sorted(dataset.items.values_list("external_id", "pk")):
        members[group_of[pk]].append(pk)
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
    _save_splits(chosen)
    _split_excluded_items(dataset, shares, seed)
    dataset.revision = dataset.split_revision = dataset.revision + 1
    dataset.save(update_fields=["revision", "split_revision"])
    sizes = {split.value: len(ids) for split, ids in chosen.items()}
    surveys.note_new_splits(dataset, sizes)
    return sizes


def count_without_split(dataset: Dataset) -> int:
    """Counts the items that lack a split, in a dataset whose other items have one."""
    without = dataset.count(dataset.items.filter(split=""))
    return without if without < dataset.size else 0


def _split_excluded_items(dataset: Dataset, shares: Sequence[float], seed: int) -> None:
    """Gives each excluded item its group's split, or else a random one."""
    if not dataset.all_items.filter(is_excluded=True).exists():
        return
    items = sorted(dataset.all_items.defer("text", "extra"), key=lambda item: item.external_id)
    group_of = groups_of(dataset.all_items)
    grouped = [(item, group_of[item.pk]) for item in items]
    split_of_group = {group: item.split for item, group in grouped if not item.is_excluded}
    draw = random.Random(seed)
    chosen = defaultdict(list)
    for item, group in grouped:
        if item.is_excluded:
            [drawn] = draw.choices(Split.values, shares)
            chosen[split_of_group.setdefault(group, drawn)].append(item.pk)
    _save_splits(chosen)


def _save_splits(ids_by_split: Mapping[Any, list[int]]) -> None:
    for split, ids in ids_by_split.items():
        for batch in batched(ids, 1000):
            Item.objects.filter(pk__in=batch).update(split=split)


def _lock_while_idle(dataset: Dataset) -> None:
    dataset.lock()
    usage.refuse_if_any(usage.blocking(usage.jobs_using(dataset.job_subject)), dataset)

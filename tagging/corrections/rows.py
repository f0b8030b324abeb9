"""Keeping each picture's stored tags, and the index of them, in step with its corrections.

The caller must hold the dataset's lock.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from corpus.models import Dataset, Item
from corpus.photos.metadata import KeywordChange
from picturable.formats.photos.keywords import folded
from tagging.corrections.history import Correctors, corrections_by_item
from tagging.corrections.search import entry_for
from tagging.models import CorrectedItem, Correction, ItemTags, TagWords, joined_keys

UNUSED_FIELDS = ("text", "title", "caption", "extra", "metadata__sidecars", "metadata__stamps")


def with_items(rows: QuerySet[ItemTags]) -> QuerySet[ItemTags]:
    return rows.select_related("item__metadata").defer(*(f"item__{one}" for one in UNUSED_FIELDS))


def replay(dataset: Dataset, rows: Sequence[ItemTags]) -> list[ItemTags]:
    """Works out the rows' tags from the start and stores them. Returns the rows that changed."""
    ids, correctors, changed = [row.pk for row in rows], Correctors(dataset), []
    corrections = corrections_by_item(dataset, ids)
    items = Item.objects.select_related("metadata").defer(*UNUSED_FIELDS).in_bulk(ids)
    for row in rows:
        row.item, own, before = items[row.pk], corrections[row.pk], (row.tags, row.is_checked)
        row.tags = correctors[row.item.language].corrected([tag.text for tag in row.suggested], own)
        row.is_checked = any(correction.kind == Correction.Kind.CHECK for correction in own)
        changed += [row] if (row.tags, row.is_checked) != before else []
    _store(rows)
    return changed


def replay_items(dataset: Dataset, item_ids: Collection[int]) -> list[ItemTags]:
    return replay(dataset, list(ItemTags.objects.filter(item__in=item_ids)))


def apply_newest(correction: Correction, rows: Sequence[ItemTags]) -> list[ItemTags]:
    """Spares the replay, which takes longer with every correction. Returns the rows it changed."""
    correctors, changed = Correctors(correction.dataset), []
    for row in rows:
        before, row.tags = row.tags, correctors[row.item.language].corrected(row.tags, [correction])
        changed += [row] if row.tags != before else []
    _store(rows)
    return changed


def _store(rows: Sequence[ItemTags]) -> None:
    now = timezone.now()
    for row in rows:
        row.keys, row.changed_at, row.written_to = joined_keys(row.tags, row.item.key), now, ""
    fields = [field.name for field in ItemTags._meta.concrete_fields if not field.primary_key]
    ItemTags.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["item"], update_fields=fields
    )
    TagWords.objects.filter(item__in=[row.pk for row in rows]).delete()
    TagWords.objects.bulk_create(map(entry_for, rows))


def inherit_corrections(dataset: Dataset, pairs: Sequence[tuple[int, int]], **signal: Any) -> None:
    """Corrections belong to a photograph, so they go on to its next item and to its copies.

    A copy that has been corrected on its own keeps to that.
    """
    targets, of_item = CorrectedItem.objects.filter(item__in=set(chain(*pairs))), defaultdict(set)
    for item_id, correction in targets.values_list("item", "correction"):
        of_item[item_id].add(correction)
    inherited = [
        CorrectedItem(correction_id=correction, item_id=heir)
        for old, heir in pairs
        if of_item[heir] <= of_item[old]
        for correction in of_item[old]
    ]
    if inherited:
        CorrectedItem.objects.bulk_create(inherited, ignore_conflicts=True)
        replay_items(dataset, {target.item_id for target in inherited})


def record_edits_in_files(
    dataset: Dataset, changes: Mapping[int, KeywordChange], **signal: Any
) -> None:
    """What the owner did in their photo software counts as a correction."""
    edited = {item_id: change for item_id, change in changes.items() if any(change)}
    corrections = corrections_by_item(dataset, edited)
    rows = ItemTags.objects.filter(item__in=edited)
    tags_of = dict(rows.values_list("item", "tags"))
    for item_id, (added, removed, checked) in edited.items():
        # A checked keyword that this dataset knows of is its own, and may have been removed since.
        earlier = [tag for one in corrections[item_id] for tag in (*one.tags, *one.removed)]
        known = set(map(folded, [*earlier, *(tags_of.get(item_id, []) if earlier else [])]))
        added = [*added, *(tag for tag in checked if folded(tag) not in known)]
        if added or removed:
            kind = Correction.Kind.IN_FILE
            dataset.corrections.create(kind=kind, tags=added, removed=removed).items.add(item_id)
    replay_items(dataset, changes)

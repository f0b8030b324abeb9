"""Which items are the same photograph, and what one hands on to the next."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from itertools import count

from django.db.models import F, QuerySet
from django.dispatch import Signal

from corpus.models import Dataset, Import, Item, PhotoMetadata, Picture
from corpus.photos.metadata import Reading, store_metadata
from corpus.pictures.files import fill_in_pixels
from picturable.formats.datasets.records import MAX_ID_LENGTH, Record

items_inherit = Signal()
"""This is sent with `dataset`, under its lock, and `pairs` of an item's id and its heir's."""


def texts_of(item: Item | Record) -> tuple[object, ...]:
    return item.title, item.text, item.caption, item.image_offset


def may_be_one_path(one: str, other: str) -> bool:
    """A path from a zip may begin at another folder than the same file's path on disk."""
    shorter, longer = sorted([f"/{one}", f"/{other}"], key=len)
    return longer.endswith(shorter)


def fill_in_photographs(dataset: Dataset | None) -> None:
    """Gives the photographs of earlier imports the digests that they are known by."""
    fill_in_pixels(
        Picture.objects.filter(
            items__metadata__in=PhotoMetadata.objects.filter(item__dataset=dataset)
        )
    )


def free_id(wanted: str, taken: Container[str]) -> str:
    """Returns "heron", or else "heron~2", and so on."""
    suffixes = (f"~{number}" if number > 1 else "" for number in count(1))
    ids = (wanted[: MAX_ID_LENGTH - len(suffix)] + suffix for suffix in suffixes)
    return next(one for one in ids if one not in taken)


def recognise(batch: Import, photos: Collection[Item]) -> None:
    """Makes each unsaved item equal to any that an earlier import made of its photograph.

    An id comes from a path, which depends on the folder that was packed. So the same photograph may
    come under another id, and another photograph under a known one.
    """
    earlier = batch.dataset.all_items.exclude(batch=batch)
    twins = _by_pixels(earlier.filter(metadata__isnull=False), photos)
    ids = [item.external_id for item in photos]
    paths = dict(earlier.filter(external_id__in=ids).values_list("external_id", "file_name"))
    for item in photos:
        same = [twin for twin in twins[item.picture.pixels] if texts_of(twin) == texts_of(item)]
        known_path = paths.get(item.external_id)
        if same:
            twin = max(same, key=lambda twin: _agreement(twin, item))
            item.external_id, item.picture, item.split = twin.external_id, twin.picture, twin.split
        elif known_path and known_path != item.file_name and not twins[item.picture.pixels]:
            item.external_id = posixpath.splitext(item.file_name)[0][-MAX_ID_LENGTH:]


def store_photos(batch: Import, photos: Iterable[tuple[Item, Reading]]) -> None:
    """Follows the saving of an import's items. Those that it has added have their ids by now."""
    dataset, photos = batch.dataset, list(photos)
    added = [(item, reading) for item, reading in photos if item.pk]
    twins = _by_pixels(dataset.all_items.exclude(batch=batch), [item for item, _ in added])
    pairs = [(reading.replaces, item.pk) for item, reading in added if reading.replaces]
    for old, new in pairs:
        PhotoMetadata.objects.filter(pk=old).update(item=new)
    set_retired(dataset, [old for old, _ in pairs], is_retired=True)
    pairs += [
        (twin.pk, item.pk)
        for item, reading in added
        for twin in ([] if reading.replaces else twins[item.picture.pixels])
    ]
    items_inherit.send(Dataset, dataset=dataset, pairs=pairs)
    readings = {item.pk: reading for item, reading in added}
    # A stored item takes its picture's newer metadata, so that no download undoes an edit.
    unsaved = {item.external_id: (item, reading) for item, reading in photos if not item.pk}
    same_ids = dataset.all_items.filter(external_id__in=unsaved)
    for stored in same_ids.exclude(is_retired=True, metadata=None).select_related("picture"):
        item, reading = unsaved[stored.external_id]
        is_same_file = posixpath.basename(stored.file_name) == posixpath.basename(item.file_name)
        if is_same_file and stored.picture.likeness == item.picture.likeness:
            readings[stored.pk] = reading
    set_retired(dataset, readings, is_retired=False)
    store_metadata(dataset, readings)


def set_retired(dataset: Dataset, item_ids: Collection[int], *, is_retired: bool) -> None:
    """The caller must hold the dataset's lock."""
    items = dataset.all_items.filter(pk__in=item_ids, is_retired=not is_retired)
    if item_ids and items.update(is_retired=is_retired):
        Dataset.objects.filter(pk=dataset.pk).update(retirements=F("retirements") + 1)
        dataset.refresh_from_db(fields=["retirements"])


def set_aside(dataset: Dataset, item_ids: Collection[int]) -> None:
    """Retires the items of deleted files. A copy that is left inherits from its original."""
    set_retired(dataset, item_ids, is_retired=True)
    gone = list(dataset.all_items.filter(pk__in=item_ids).select_related("picture"))
    copies = _by_pixels(dataset.all_items.filter(is_retired=False), gone)
    pairs = [
        (item.pk, copy.pk)
        for item in gone
        for copy in copies[item.picture.pixels]
        if texts_of(copy) == texts_of(item)
    ]
    items_inherit.send(Dataset, dataset=dataset, pairs=pairs)


def _by_pixels(stored: QuerySet[Item], like: Iterable[Item]) -> Mapping[str, list[Item]]:
    found = defaultdict(list)
    wanted = {item.picture.pixels for item in like} - {""}
    for item in stored.filter(picture__pixels__in=wanted).select_related("picture"):
        found[item.picture.pixels].append(item)
    return found


def _agreement(twin: Item, item: Item) -> tuple[bool, ...]:
    has_same_id = twin.external_id == item.external_id
    return not twin.is_retired, has_same_id, may_be_one_path(twin.file_name, item.file_name)

"""Saving records and their pictures as items."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from typing import Self

from django.db import transaction
from django.db.models import F, QuerySet

from corpus.datasets import search
from corpus.models import Dataset, Import, ImportRow, Item, ItemWords, Picture
from corpus.photos import identity
from corpus.photos.metadata import Reading
from corpus.pictures import files as picture_files
from corpus.pictures.cleanup import wait_for_cleanup
from jobs.execution import Stopped
from picturable.errors import Refusal
from picturable.formats.datasets.markup import as_imported
from picturable.formats.datasets.records import EMBEDDED, Record, is_address, public_part
from picturable.formats.pages.items import PageItem
from picturable.text.detection import detect_languages
from picturable.text.languages import language_code

# These fields are set by the import or changed by an admin, so a difference in them does not mean
# that the source has changed.
UNCOMPARED_FIELDS = {
    "id",
    "position",
    "batch",
    "is_excluded",
    "is_retired",
    "file_name",
    "picture_url",
    "page_key",
}
REPEAT = (
    "The dataset already has this picture and text under another id. Check which column is the "
    "id, or allow repeats."
)


class PendingItems:
    """The items made from some waiting rows, until `save` stores them and updates the rows.

    A row that is neither added nor rejected counts as unchanged.
    """

    def __init__(self, batch: Import, row_ids: Sequence[int]) -> None:
        self._batch = batch
        self._row_ids = list(row_ids)
        self._items: dict[int, Item] = {}
        # By row id, the items of a page's further pictures.
        self._further: dict[int, list[Item]] = {}
        self._refusals: dict[int, Refusal] = {}
        self._photos: dict[int, Reading] = {}

    def __enter__(self) -> Self:
        wait_for_cleanup()
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        """If the step was cancelled, its stored pictures get rows, for a clean-up to find."""
        if failure is Stopped:
            self._save_pictures()

    def rows(self) -> QuerySet[ImportRow]:
        return self._batch.waiting.filter(pk__in=self._row_ids)

    def add(self, row: ImportRow, record: Record, picture: bytes) -> None:
        """Makes the row's item, and stores its picture now: that is too slow to do under a lock."""
        self._items[row.pk] = _make_item(self._batch, row, record, picture)

    def add_photo(self, row: ImportRow, picture: bytes, reading: Reading) -> None:
        self.add(row, reading.contents.record, picture)
        item, self._photos[row.pk] = self._items[row.pk], reading
        item.file_name = reading.photo.picture
        if reading.replaces and (old := Item.objects.filter(pk=reading.replaces).first()):
            item.position, item.split, item.is_excluded = old.position, old.split, old.is_excluded

    def add_page(self, row: ImportRow, found: Sequence[PageItem]) -> None:
        items = []
        for record, picture, page_key in found:
            try:
                items.append(_make_item(self._batch, row, record, picture))
            except Refusal:
                if not items:
                    raise
            items[-1].page_key = page_key
        self._items[row.pk], *self._further[row.pk] = items

    def reject(self, row: ImportRow, refusal: Refusal) -> None:
        self._refusals[row.pk] = refusal

    def save(self, *, limit: int | None = None) -> None:
        """Stores the items and the rejections.

        No item is added once the dataset has `limit` items.
        """
        unstated = [item for item in self._all_items() if not item.language]
        _detect_languages(unstated, self._batch.dataset)
        entries = list(map(search.entry_for, self._all_items()))
        self._save(limit, unstated, entries)

    @transaction.atomic
    def _save(self, limit: int | None, unstated: list[Item], entries: list[ItemWords]) -> None:
        batch, refusals = self._batch, dict(self._refusals)
        batch.dataset.lock()
        self._save_pictures()
        # The rows are read again under the lock, because a worker that was presumed dead may have
        # saved them first.
        waiting = set(self.rows().values_list("pk", flat=True))
        room = None if limit is None else limit - batch.dataset.items.count()
        if room is None or room > 0:
            items = {pk: item for pk, item in self._items.items() if pk in waiting}
            further = self._with_rows(list(items), None if room is None else room - len(items))
            waiting |= further.keys()
            items = _without_known_pages(batch.dataset, items, further)
            photos = [(items[pk], self._photos[pk]) for pk in items if pk in self._photos]
            # A sync has already told its photographs apart, with the whole folder in view.
            identity.recognise(batch, [item for item, reading in photos if not reading.stamps])
            detected = {item.external_id for item in unstated}
            refusals |= _repeats(
                batch, {pk: items[pk] for pk in items.keys() - self._photos.keys()}
            )
            items = {pk: item for pk, item in items.items() if pk not in refusals}
            added, clashes = _add_new_items(batch, items, detected)
            ItemWords.objects.bulk_create(entry for entry in entries if entry.item.pk)
            refusals |= clashes
            if photos:
                identity.store_photos(batch, photos)
            Import.objects.filter(pk=batch.pk).update(
                added=F("added") + added,
                unchanged=F("unchanged") + len(waiting - refusals.keys()) - added,
            )
        for row in self.rows().filter(pk__in=refusals):
            reason = str(refusals[row.pk]).replace("\0", "").encode(errors="replace").decode()
            row.reason, row.field = reason, refusals[row.pk].field
            row.record = {"id": (row.record or {}).get("id")}
            row.save()
        self.rows().delete()

    def _all_items(self) -> list[Item]:
        return [*self._items.values(), *chain(*self._further.values())]

    def _with_rows(self, row_ids: list[int], most: int | None) -> dict[int, Item]:
        """Gives each further picture a row, for a position of its own and a place in the report."""
        items = [item for pk in row_ids for item in self._further.get(pk, ())][:most]
        rows = (ImportRow(batch=self._batch, where=item.external_id) for item in items)
        for item, row in zip(items, ImportRow.objects.bulk_create(rows), strict=True):
            item.position = row.pk
            self._row_ids.append(row.pk)
        return {item.position: item for item in items}

    def _save_pictures(self) -> None:
        # The order is fixed, so that two imports that share some pictures cannot deadlock.
        pictures = {item.picture_id: item.picture for item in self._all_items()}
        Picture.objects.bulk_create(
            map(pictures.__getitem__, sorted(pictures)), ignore_conflicts=True
        )


def _make_item(batch: Import, row: ImportRow, record: Record, data: bytes) -> Item:
    fields = asdict(record)
    reference, external_id = fields.pop("image"), fields.pop("id")
    try:
        picture = picture_files.store(data)
    except Refusal as refusal:
        raise Refusal(f"{reference}: {refusal}") from None
    is_path = ":" not in reference[2:] and reference != EMBEDDED
    fields["file_name"] = reference if is_path else ""
    fields["picture_url"] = public_part(reference) if is_address(reference) else ""
    stated = record.language or batch.reading.language
    fields["language"] = stated and language_code(stated)
    return Item(
        dataset=batch.dataset,
        batch=batch,
        external_id=external_id,
        position=row.pk,
        picture=picture,
        **fields,
    )


def _detect_languages(items: Sequence[Item], dataset: Dataset) -> None:
    if items:
        texts = [f"{item.title}\n{item.text}" for item in items]
        for item, language in zip(
            items, detect_languages(texts, dataset.main_language), strict=True
        ):
            item.language = language


def _without_known_pages(
    dataset: Dataset, leads: dict[int, Item], further: dict[int, Item]
) -> dict[int, Item]:
    """Leaves out what the dataset has from another address of the same page.

    A wrong canonical link may join different articles, so their content must agree too.
    """
    keys = {item.page_key for item in leads.values()} - {""}
    known = list(dataset.all_items.filter(page_key__in=keys).exclude(page_key=""))
    kept = {}
    for pk, item in (leads | further).items():
        same_page = [
            one for one in known if (one.page_key, one.title) == (item.page_key, item.title)
        ]
        is_stored = any(one.external_id == item.external_id for one in same_page)
        if is_stored or not any(
            one.picture_id == item.picture_id or (pk in leads and one.text == item.text)
            for one in same_page
        ):
            kept[pk] = item
            known += [item] if item.page_key else []
    return kept


def _repeats(batch: Import, items: dict[int, Item]) -> dict[int, Refusal]:
    """Refuses the listed rows that an earlier import added under other ids."""
    if batch.reading.allow_repeats:
        return {}
    stored = batch.dataset.all_items
    ids = [item.external_id for item in items.values()]
    known_ids = set(stored.filter(external_id__in=ids).values_list("external_id", flat=True))
    earlier = stored.filter(picture__in=[item.picture_id for item in items.values()])
    contents = set(earlier.exclude(batch=batch).values_list("picture", "text"))
    contents |= {(picture, as_imported(text)) for picture, text in contents}
    return {
        pk: Refusal(REPEAT, field="allow_repeats")
        for pk, item in items.items()
        if not item.page_key
        and item.external_id not in known_ids
        and (item.picture_id, item.text) in contents
    }


def _add_new_items(
    batch: Import, items: dict[int, Item], detected: set[str]
) -> tuple[int, dict[int, Refusal]]:
    """Stores the new items. `detected` has the ids of those that did not state their language.

    Returns how many were added and, by row id, the reason for rejecting each row that clashes with
    a stored item.
    """
    dataset, ids = batch.dataset, [item.external_id for item in items.values()]
    stored = {item.external_id: item for item in dataset.all_items.filter(external_id__in=ids)}
    new = [item for item in items.values() if item.external_id not in stored]
    for item in items.values():
        if item.external_id in detected and item.external_id in stored:
            item.language = stored[item.external_id].language
    ignored = UNCOMPARED_FIELDS | {"split"} if dataset.split_revision else UNCOMPARED_FIELDS
    clashes = {
        pk: Refusal(
            f"The dataset already has “{item.external_id}”, with a different "
            f"{', '.join(changed)}. Items do not change: use a new id or a new dataset."
        )
        for pk, item in items.items()
        if item.external_id in stored
        and (changed := _differences(item, stored[item.external_id], ignored))
    }
    Item.objects.bulk_create(new)
    return len(new), clashes


def _differences(one: Item, other: Item, ignored: set[str]) -> list[str]:
    return [
        "set of other fields" if field.name == "extra" else field.name
        for field in Item._meta.concrete_fields
        if field.name not in ignored
        and getattr(one, field.attname) != getattr(other, field.attname)
    ]

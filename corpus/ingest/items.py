"""From waiting rows to items. They wait in the database, so any worker can take any chunk."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import F

from corpus.models import Import, ImportRow, Item, Picture
from corpus.pictures import files as picture_files
from jobs.models import Job
from picturable.errors import Refusal
from picturable.formats.datasets.records import EMBEDDED, Record

Made = tuple[Record, bytes]
"""An item's fields and its picture."""


def import_of(job: Job) -> Import:
    return Import.objects.select_related("dataset").get(pk=job.arguments["import"])


def add_rows(
    batch: Import,
    row_ids: Sequence[int],
    make: Callable[[ImportRow], Made | None],
    *,
    limit: int | None = None,
) -> None:
    """`make` refuses a bad row, and gives None for one whose item it knows to be there already."""
    rows = batch.waiting.filter(pk__in=row_ids)
    # Pictures are slow, so they are stored before the transaction takes any lock.
    items: dict[int, Item] = {}
    reasons: dict[int, str] = {}
    for row in rows.all():
        try:
            if made := make(row):
                items[row.pk] = _item(batch, row, *made)
        except Refusal as refusal:
            reasons[row.pk] = str(refusal).replace("\0", "").encode(errors="replace").decode()
    with transaction.atomic():
        batch.dataset.lock()
        # Asked again under the lock: a worker that was taken for dead may have got here first.
        waiting = set(rows.values_list("pk", flat=True))
        if limit is None or batch.dataset.items.count() < limit:
            added, clashes = _save(batch, {pk: item for pk, item in items.items() if pk in waiting})
            reasons |= clashes
            Import.objects.filter(pk=batch.pk).update(
                added=F("added") + added,
                unchanged=F("unchanged") + len(waiting - reasons.keys()) - added,
            )
        for pk, reason in reasons.items():
            rows.filter(pk=pk).update(reason=reason, record=None)
        rows.delete()


def _item(batch: Import, row: ImportRow, record: Record, data: bytes) -> Item:
    fields = asdict(record)
    reference, external_id = fields.pop("image"), fields.pop("id")
    try:
        picture = picture_files.store(data)
    except Refusal as refusal:
        raise Refusal(f"{reference}: {refusal}") from None
    is_path = ":" not in reference[2:] and reference != EMBEDDED
    fields["file_name"] = reference if is_path else ""
    return Item(
        dataset=batch.dataset, external_id=external_id, position=row.pk, picture=picture, **fields
    )


def _save(batch: Import, items: dict[int, Item]) -> tuple[int, dict[int, str]]:
    """Adds the new items, and says why each row that clashes with a stored one is rejected."""
    dataset, ids = batch.dataset, [item.external_id for item in items.values()]
    stored = {item.external_id: item for item in dataset.all_items.filter(external_id__in=ids)}
    new = [item for item in items.values() if item.external_id not in stored]
    # What an admin has changed since is no fault of the source.
    ignored = {
        "id",
        "position",
        "is_excluded",
        "file_name",
        *["split"] * bool(dataset.split_revision),
    }
    clashes = {
        pk: f"The dataset already has “{item.external_id}”, with a different "
        f"{', '.join(changed)}. Items do not change: use a new id or a new dataset."
        for pk, item in items.items()
        if item.external_id in stored
        and (changed := _differences(item, stored[item.external_id], ignored))
    }
    # In one order, so that two imports that share pictures cannot deadlock.
    new_pictures = sorted({item.picture for item in new}, key=lambda picture: picture.pk)
    Picture.objects.bulk_create(new_pictures, ignore_conflicts=True)
    Item.objects.bulk_create(new)
    return len(new), clashes


def _differences(one: Item, other: Item, ignored: set[str]) -> list[str]:
    return [
        "set of other fields" if field.name == "extra" else field.name
        for field in Item._meta.concrete_fields
        if field.name not in ignored
        and getattr(one, field.attname) != getattr(other, field.attname)
    ]

"""Whole datasets: exporting and deleting them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, RestrictedError

from common import locks, storage
from corpus import pictures, sources
from corpus.models import Dataset, Item, Picture
from picturable.errors import Conflict
from picturable.formats import zips
from picturable.formats.datasets.records import IMPORT_FIELDS
from picturable.formats.jsonl import json_lines


def exported_items(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for item in dataset.items.select_related("picture").iterator(200):
        yield _exported(item, storage.address_of(item.picture.file_name("original")))


def exported_zip(dataset: Dataset) -> Iterator[bytes]:
    return zipped(dataset.items.all(), _exported, "original")


def zipped(
    items: QuerySet[Item], describe: Callable[[Item, str], dict[str, Any]], rendition: str
) -> Iterator[bytes]:
    """items.jsonl and its pictures. `describe` is given each item and its picture's path."""
    stored: dict[str, str] = {}

    def rows() -> Iterator[dict[str, Any]]:
        for item in items.select_related("picture").iterator(200):
            name = item.picture.file_name(rendition)
            path = f"images/{item.picture_id}.{name.rpartition('.')[2]}"
            stored[path] = name
            yield describe(item, path)

    def files() -> Iterator[tuple[str, Iterable[bytes]]]:
        yield "items.jsonl", map(str.encode, json_lines(rows()))
        yield from ((path, pictures.contents(name)) for path, name in stored.items())

    return zips.streamed(files())


def _exported(item: Item, image: str) -> dict[str, Any]:
    fields = {
        "id": item.external_id,
        "image": image,
        **{name: getattr(item, name) for name in IMPORT_FIELDS if name not in ("id", "image")},
        "width": item.picture.width,
        "height": item.picture.height,
    }
    return fields | {name: value for name, value in item.extra.items() if name not in fields}


@locks.stored_files_at_once()
def delete_dataset(dataset: Dataset) -> None:
    """With its items, golds and runs. One with a campaign holds people's work, and stays."""
    if dataset.jobs.active().exists():
        raise Conflict(f"A job is still working on {dataset}. Wait for it, or cancel it.")
    imports = list(dataset.imports.all())
    try:
        with transaction.atomic():
            dataset.jobs.delete()
            dataset.delete()
            unused = list(Picture.objects.filter(items=None))
            Picture.objects.filter(items=None).delete()
    except RestrictedError:
        raise Conflict(f"{dataset} has a campaign. Delete that first.") from None
    for batch in imports:
        sources.discard(batch)
    for picture in unused:
        pictures.delete_files(picture)

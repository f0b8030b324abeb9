"""A dataset's items as JSON Lines, or as a zip with their pictures."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.db.models import QuerySet

from common import storage
from corpus.models import Dataset, Item
from corpus.pictures import files as picture_files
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
    """Streams a zip of items.jsonl and the items' pictures.

    `describe` is given an item and its picture's path in the zip, and returns the item's row.
    """
    picture_files.check_stored(items, rendition)
    stored_name_by_path: dict[str, str] = {}

    def rows() -> Iterator[dict[str, Any]]:
        for item in items.select_related("picture").iterator(200):
            name = item.picture.file_name(rendition)
            path = f"images/{item.picture_id}.{name.rpartition('.')[2]}"
            stored_name_by_path[path] = name
            yield describe(item, path)

    def files() -> Iterator[tuple[str, Iterable[bytes]]]:
        yield "items.jsonl", map(str.encode, json_lines(rows()))
        yield from (
            (path, picture_files.contents(name)) for path, name in stored_name_by_path.items()
        )

    return zips.stream_zip(files())


def _exported(item: Item, image: str) -> dict[str, Any]:
    fields = {
        "id": item.external_id,
        "image": image,
        **{name: getattr(item, name) for name in IMPORT_FIELDS if name not in ("id", "image")},
        "width": item.picture.width,
        "height": item.picture.height,
    }
    return fields | {name: value for name, value in item.extra.items() if name not in fields}

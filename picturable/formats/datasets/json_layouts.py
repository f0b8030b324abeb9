"""The shapes in which one JSON document lists items, such as COCO's and Karpathy's."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from picturable.errors import Refusal
from picturable.formats.csv_files import loose_name
from picturable.formats.datasets.headings import names_a_picture_column
from picturable.formats.datasets.records import columns_for


def rows_in(document: Any, name: str, mapping: Mapping[str, str]) -> list[Any]:
    if isinstance(document, list):
        return document
    if isinstance(document, dict):
        values = list(document.values())
        has_columns = names_a_picture_column(document) or "image" in columns_for(document, mapping)
        lists = {field: value for field, value in document.items() if _is_list_of_objects(value)}
        if has_columns and any(isinstance(value, str) for value in values):
            return [document]
        if "images" in lists and "annotations" in lists:
            return list(_coco(lists, name))
        if "images" in lists and "sentences" in lists["images"][0]:
            return list(map(_karpathy, lists["images"]))
        if len(lists) == 1:
            return list(*lists.values())
        if all(isinstance(value, dict) for value in values):
            return _by_column(document) if has_columns else _by_id(document)
    raise Refusal(f"{name} must hold one list of objects, or an object for each id.")


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _by_id(document: dict[str, dict[str, Any]]) -> list[Any]:
    return [
        row if "id" in map(loose_name, row) else {"id": item_id, **row}
        for item_id, row in document.items()
    ]


def _by_column(document: dict[str, dict[str, Any]]) -> list[Any]:
    """This is how pandas writes a table by default."""
    rows: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for column, cells in document.items():
        for index, value in cells.items():
            rows[index][column] = value
    return _by_id(rows)


def _coco(lists: dict[str, list[Any]], name: str) -> Iterator[Any]:
    captions = defaultdict(list)
    for note in _objects(lists["annotations"]):
        if "caption" in note:
            captions[str(note.get("image_id"))].append(note["caption"])
    if not captions:
        raise Refusal(f"{name} is in COCO's format, but its annotations have no captions.")
    licences = {str(one.get("id")): one.get("name") for one in _objects(lists.get("licenses", []))}
    for image in lists["images"]:
        if not isinstance(image, dict):
            yield image
            continue
        row = {"image" if field == "file_name" else field: image[field] for field in image}
        licence = licences.get(str(image.get("license")), "")
        yield row | {"license": licence, "caption": captions[str(image.get("id"))]}


def _karpathy(image: Any) -> Any:
    if not isinstance(image, dict) or not isinstance(image.get("sentences"), list):
        return image
    return {
        "id": image.get("cocoid", image.get("imgid", image.get("filename"))),
        "image": posixpath.join(str(image.get("filepath", "")), str(image.get("filename", ""))),
        "split": image.get("split"),
        "caption": [sentence.get("raw") for sentence in _objects(image["sentences"])],
    }


def _objects(values: list[Any]) -> Iterator[dict[str, Any]]:
    return (value for value in values if isinstance(value, dict))

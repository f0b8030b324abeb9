"""Layouts that have listings: one file, a file for each split, or Hugging Face's imagefolder."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any

from picturable.errors import Refusal, Rejection
from picturable.formats.csv_files import loose_name
from picturable.formats.datasets.entries import Entries, Heading, Options, Row
from picturable.formats.datasets.guessing import USUAL_NAMES, caption_as_text, guess_mapping
from picturable.formats.datasets.listings import Rows, listing_rows
from picturable.formats.datasets.records import SPLITS, columns_for
from picturable.formats.datasets.trees import Tree

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")
ROWS_THAT_DECIDE = 20
IMG2DATASET_COLUMNS = {"key", "status", "error_message"}
# Hugging Face also uses these two names for the test split.
_SPLIT_WORDS = SPLITS | {"eval": "test", "evaluation": "test"}


def read_listings(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    id_column = loose_name(options.mapping.get("id", "id"))
    for path in paths:
        name = tree.short(path) if len(paths) > 1 else posixpath.basename(path)
        is_sheet = name.casefold().endswith(SHEET_SUFFIXES)
        try:
            with tree.open(path) as file:
                rows, number = (
                    _with_captions_together(listing_rows(file, name, options), options),
                    0,
                )
                for where, fields in rows:
                    if isinstance(fields, Heading):
                        yield fields
                        continue
                    number += 1
                    if isinstance(fields, dict) and fields.keys() >= IMG2DATASET_COLUMNS:
                        fields = _apply_img2dataset_conventions(fields, options)
                    if isinstance(fields, Refusal):
                        yield Rejection.of(where, fields)
                        continue
                    if _is_from_hugging_face(path, fields):
                        fields = _apply_hugging_face_conventions(
                            tree.short(path), number, fields, options
                        )
                        fields = _with_split(fields, path, _picture_folders(fields))
                    elif len(paths) > 1:
                        fields = _with_split(fields, path)
                    if is_sheet:
                        where = _with_id(where, fields, id_column)
                    yield Row(where, fields, posixpath.dirname(path))
        except OSError as error:
            raise Refusal(f"Cannot read {name}: {error.strerror or error}.") from None


def lists_items(tree: Tree, path: str) -> bool:
    """Whether the listing's first row has columns named like a picture and a text."""
    with suppress(Refusal), closing(read_listings(tree, [path], Options())) as entries:
        first = next((entry for entry in entries if not isinstance(entry, Heading)), None)
        columns = set(map(loose_name, first.fields)) if isinstance(first, Row) else set()
        return not any(columns.isdisjoint(USUAL_NAMES[name]) for name in ("image", "text"))
    return False


def split_named_in(path: str) -> str:
    """Returns the split that a word in the file's name or folder names, or "".

    Examples are `train-00000.parquet` and `test/items.csv`.
    """
    words = re.split(r"[^a-z]+", "/".join(PurePosixPath(path).parts[-2:]).casefold())
    return next(filter(None, map(_SPLIT_WORDS.get, reversed(words))), "")


def _with_captions_together(rows: Rows, options: Options) -> Rows:
    """A caption set such as Flickr8k has no texts, and has a row or an entry for each caption."""
    start = list(islice(rows, ROWS_THAT_DECIDE))
    guess = guess_mapping([fields for _, fields in start if isinstance(fields, dict)])
    if loose_name(guess.get("text", "caption")) != "caption":
        yield from chain(start, rows)
        return
    captioned: dict[str, tuple[str, dict[str, Any]]] = {}
    for where, fields in chain(start, rows):
        columns = columns_for(fields, options.mapping) if isinstance(fields, dict) else {}
        if not isinstance(fields, dict) or not _has_only_captions(fields, columns, options):
            yield where, fields
            continue
        picture, caption = fields[columns["image"]], fields[columns["caption"]]
        item_id = fields[columns["id"]] if "id" in columns else picture
        _, row = captioned.setdefault(
            f"{item_id} {picture}", (where, fields | {columns["caption"]: []})
        )
        row[columns["caption"]] += caption if isinstance(caption, list) else [caption]
    for where, row in captioned.values():
        yield where, caption_as_text(row, options.mapping)


def _has_only_captions(fields: dict[str, Any], columns: dict[str, str], options: Options) -> bool:
    is_named = columns.keys() >= {"image", "caption"} and isinstance(fields[columns["image"]], str)
    if not is_named or options.mapping.get("text", "text") != "text":
        return False
    has_text = not set(map(loose_name, fields)).isdisjoint(USUAL_NAMES["text"])
    has_id = columns.get("id", columns["image"]) != columns["image"]
    # A single caption beside an id more likely belongs to a text under an unusual name.
    return not has_text and (not has_id or isinstance(fields[columns["caption"]], list))


def _apply_img2dataset_conventions(
    fields: dict[str, Any], options: Options
) -> dict[str, Any] | Refusal:
    """img2dataset names the picture's column after its format, and keeps failed downloads."""
    column = next((name for name in ("jpg", "png", "webp") if name in fields), None)
    if column is None or column in options.mapping.values():
        return fields
    if not fields[column]:
        return Refusal(f"img2dataset got no picture: {fields['error_message']}")
    renamed = {column: "image", "key": "id", "url": "source_url"}
    kept = {*options.mapping.values(), *(old for old, new in renamed.items() if new in fields)}
    return {name if name in kept else renamed.get(name, name): fields[name] for name in fields}


def _with_id(where: str, fields: dict[str, Any], id_column: str) -> str:
    """Adds a row's id to its place, as the sheet may be sorted before the row is mended."""
    item_id = next(
        (str(cell) for name, cell in fields.items() if loose_name(name) == id_column), ""
    )
    return f"{where}, id “{item_id.strip()[:80]}”" if item_id.strip() else where


def _is_from_hugging_face(path: str, fields: dict[str, Any]) -> bool:
    columns = set(map(loose_name, fields))
    is_metadata = PurePosixPath(path).stem.casefold() == "metadata"
    is_image_folder = is_metadata and any(map(_names_a_file, columns)) and "image" not in columns
    return is_image_folder or any(isinstance(value, bytes) for value in fields.values())


def _apply_hugging_face_conventions(
    path: str, number: int, fields: dict[str, Any], options: Options
) -> dict[str, Any]:
    """Adapts a row from Hugging Face to the import fields.

    Such a row may have no id, calls the picture `file_name`, and often has a caption but no text.
    """
    column = min(filter(_names_a_file, fields), key=len, default=None)
    if column and "image" not in fields and column not in options.mapping.values():
        fields = {"image" if name == column else name: value for name, value in fields.items()}
    if "id" not in map(loose_name, fields):
        picture = fields.get("image")
        item_id = f"{posixpath.splitext(path)[0]}-{number}"
        if isinstance(picture, str):
            item_id = posixpath.join(posixpath.dirname(path), picture.replace("\\", "/"))
        fields = {"id": item_id, **fields}
    return caption_as_text(fields, options.mapping)


def _names_a_file(column: str) -> bool:
    return f"_{loose_name(column)}".endswith("_file_name")


def _picture_folders(fields: dict[str, Any]) -> list[str]:
    picture = fields.get("image")
    return picture.replace("\\", "/").split("/")[:-1] if isinstance(picture, str) else []


def _with_split(fields: dict[str, Any], path: str, folders: Sequence[str] = ()) -> dict[str, Any]:
    named = (_SPLIT_WORDS.get(folder.casefold()) for folder in folders)
    split = next(filter(None, named), None) or split_named_in(path)
    return fields if not split or "split" in map(loose_name, fields) else fields | {"split": split}

"""The import fields, and the checks that a row of any format must pass."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

from picturable.errors import Refusal
from picturable.formats.csv_files import loose_name
from picturable.text.languages import language_code

MAX_ID_LENGTH = 255
MAX_TEXT_LENGTH = 1_000_000
SPLITS = {
    "": "",
    "train": "train",
    "training": "train",
    "dev": "dev",
    # Karpathy's splits call the training pictures that COCO had for validation "restval".
    "restval": "train",
    "development": "dev",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "test": "test",
    "testing": "test",
}
# This other field has the several captions of an item, whose `caption` has them a line each.
CAPTIONS = "captions"
EMBEDDED = "The picture in the file"
# An export has these columns. An import ignores them and measures the picture again.
MEASURED_COLUMNS = ("width", "height")


@dataclass(frozen=True)
class Record:
    id: str
    image: str
    text: str
    title: str = ""
    caption: str = ""
    alt: str = ""
    image_offset: int | None = None
    split: str = ""
    source_url: str = ""
    license: str = ""
    credit: str = ""
    extra: dict[str, Any] = field(default_factory=dict)
    """The row's other fields, unchanged."""
    language: str = ""
    """An ISO 639-1 code, or "" if the row does not state its language."""


IMPORT_FIELDS = [
    record_field.name for record_field in fields(Record) if record_field.name != "extra"
]


def check_mapping(mapping: Mapping[str, str]) -> None:
    for name in mapping:
        if name not in IMPORT_FIELDS:
            raise Refusal(
                f"“{name}” is not an import field. They are: {', '.join(IMPORT_FIELDS)}.",
                field="map",
            )


def captions_in(caption: str, extra: Mapping[str, Any]) -> list[str]:
    listed = extra.get(CAPTIONS)
    is_list = isinstance(listed, list) and all(isinstance(one, str) for one in listed)
    return list(listed) if listed and is_list and "\n".join(listed) == caption else [caption]


def with_inner_fields(row: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the fields of the row's objects, under names such as `data.text`."""
    inner = {
        f"{name}.{part}": value
        for name, fields in row.items()
        if isinstance(fields, dict)
        for part, value in with_inner_fields(fields).items()
    }
    return {**row, **inner}


def _at_path(row: Any, path: str) -> Any:
    """Follows a path such as `data.images.0`. A path that leads nowhere raises `LookupError`."""
    for step in path.split("."):
        if isinstance(row, list):
            row = {str(index): value for index, value in enumerate(row)}
        if not isinstance(row, dict):
            raise LookupError(step)
        row = row[step]
    return row


def is_address(reference: str) -> bool:
    return reference.casefold().startswith(("http://", "https://"))


def public_part(address: str) -> str:
    """Drops any user name and password from an address."""
    return re.sub(r"(?<=://)[^/?#]*@", "", address, count=1)


def record_and_picture(
    row: Mapping[str, Any], mapping: Mapping[str, str]
) -> tuple[Record, bytes | None]:
    """Returns the row's record, and the picture's bytes if the row embeds them.

    Bytes in any other column are dropped.
    """
    row = dict(row)
    for path in set(mapping.values()) - row.keys():
        with suppress(LookupError):
            row[path] = _at_path(row, path)
    column = _columns(row, mapping)["image"]
    plain = {name: None if isinstance(value, bytes) else value for name, value in row.items()}
    if isinstance(row[column], bytes):
        return to_record(plain | {column: EMBEDDED}, mapping), row[column]
    return to_record(plain, mapping), None


def to_record(row: Mapping[str, Any], mapping: Mapping[str, str]) -> Record:
    columns = _columns(row, mapping)
    values = {name: row[column] for name, column in columns.items()}
    offset = values.pop("image_offset", None)
    captions = []
    if isinstance(values.get("caption"), list):
        stripped = (_unix_lines(as_text("caption", one).strip()) for one in values["caption"])
        captions = list(filter(None, stripped))
        values["caption"] = "\n".join(captions)
    texts = {"text": ""} | {name: as_text(name, value) for name, value in values.items()}
    texts["text"] = texts["text"] if texts["text"].strip() else ""
    if "id" not in texts:
        texts["id"] = as_text("id", public_part(texts["image"]).replace("\\", "/"))
    for name in ("image", "id"):
        if not texts[name].strip():
            raise Refusal(f"The {name} is empty.")

    # The text is not stripped, because `image_offset` is counted from its start.
    clean = {name: _unix_lines(text.strip()) for name, text in texts.items()}
    clean["text"] = _unix_lines(texts["text"])
    clean["split"] = _split(clean.get("split", ""))
    clean["language"] = _language(clean.get("language", ""))
    unmapped = row.keys() - {*columns.values(), *MEASURED_COLUMNS}
    extra = {column: value for column, value in row.items() if column in unmapped}
    return Record(
        **clean,
        image_offset=_offset(offset, texts["text"]) if texts["text"] else None,
        extra=extra | ({CAPTIONS: captions} if captions[1:] else {}),
    )


def columns_for(columns: Collection[str], mapping: Mapping[str, str]) -> dict[str, str]:
    """Maps each import field that has a column to that column, ignoring case and spacing."""
    loose = {loose_name(column): column for column in columns}
    found = {}
    for name in IMPORT_FIELDS:
        wanted = mapping.get(name, name)
        if wanted in columns:
            found[name] = wanted
        elif wanted and loose_name(wanted) in loose:
            found[name] = loose[loose_name(wanted)]
    return found


def _columns(row: Mapping[str, Any], mapping: Mapping[str, str]) -> dict[str, str]:
    """A row needs no text, but one of its other fields may be the text under another name."""
    columns = columns_for(row, mapping)
    others = (row[name] for name in row.keys() - set(columns.values()))
    may_hide_text = any(isinstance(value, str | dict) and value for value in others)
    needs_text = bool(mapping["text"]) if "text" in mapping else may_hide_text
    # The picture's path can stand in for the id, but its bytes cannot.
    needs_id = bool(mapping.get("id")) or isinstance(row.get(columns.get("image", "")), bytes)
    for name, is_needed in {"image": True, "id": needs_id, "text": needs_text}.items():
        if is_needed and name not in columns:
            advice = " If the pictures have no text, say text=." if name == "text" else ""
            raise Refusal(
                f"There is no “{mapping.get(name) or name}” field. "
                f"The row has: {', '.join(with_inner_fields(row))[:500] or 'nothing'}. "
                f"If one of those is the {name}, say which, as in {name}=FIELD.{advice}",
                field="map",
            )
    return columns


def as_text(name: str, value: Any) -> str:
    if isinstance(value, bool | list | dict):
        raise Refusal(f"The {name} must be text, not {json.dumps(value)[:40]}.")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value)
    limit = MAX_ID_LENGTH if name == "id" else MAX_TEXT_LENGTH
    if len(text) > limit:
        raise Refusal(f"The {name} is longer than {limit:,} characters.")
    return text


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _split(name: str) -> str:
    if name.casefold() not in SPLITS:
        raise Refusal(f"The split must be train, dev or test, not “{name[:40]}”.")
    return SPLITS[name.casefold()]


def _language(name: str) -> str:
    try:
        return name and language_code(name)
    except Refusal as refusal:
        raise Refusal(
            f"{refusal} If this column means something else, map no column to the language, "
            "as in “language=”.",
            field="map",
        ) from None


def _offset(value: Any, text: str) -> int | None:
    """Parses `image_offset`, and adjusts it for the conversion of line ends to LF."""
    digits = as_text("image_offset", value).strip()
    if not digits:
        return None
    digits = digits.removesuffix(".0")  # pandas writes 12.0 in a column that has gaps.
    if not re.fullmatch(r"[0-9]{1,9}", digits) or int(digits) > len(text):
        raise Refusal(
            f"The image_offset must be a whole number from 0 to {len(text)}, the length of the "
            f"text, not “{digits[:40]}”."
        )
    return len(_unix_lines(text[: int(digits)]))

"""A list of tags, as people and libraries write one into a cell or into JSON."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

from picturable.errors import Refusal
from picturable.formats.datasets.records import as_text
from picturable.formats.jsonl import json_document, json_rows, parse_json, storable_object
from picturable.formats.storable import check_storable

# Where one of these is used in a file, those after it belong to the tags.
SEPARATORS = (";", "|", "\n", ",")
TEXT_FIELDS = ("text", "tag", "word", "keyword", "label")

# Label Studio wraps several choices, or several typed texts, in an object.
LIST_FIELDS = ("choices", "text", "taxonomy", "tags", "keywords")

_PRINTED_LIST = re.compile(
    r"""\s*(?:[\[(]\s*){1,2}(?:np\.str_\(|[\d.]+,\s*)?['"{]|\s*\{\s*['"]|\s*\[\s*\]\s*$"""
)
_QUOTED = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")


def separator_of(cells: Sequence[str]) -> str:
    plain = [cell.strip() for cell in cells if not _PRINTED_LIST.match(cell)]
    return next((sign for sign in SEPARATORS if any(sign in cell for cell in plain)), ",")


def hold_objects(cells: Sequence[str]) -> bool:
    """Whether a cell holds an object, which no tag can be taken for."""
    return any(re.match(r'\s*\[?\s*\{\s*"\w+"\s*:', cell) for cell in cells)


def hold_lists(cells: Sequence[str]) -> bool:
    """Whether a column that should have one tag a cell clearly has several."""
    return any(_PRINTED_LIST.match(cell) or re.search(r"[;|]|, .*, ", cell) for cell in cells)


def tags_in_cell(cell: str, separator: str) -> list[str]:
    tags = map(text_of_tag, entries_in_cell(cell, separator))
    return list(filter(None, map(str.strip, tags)))


def entries_in_cell(cell: str, separator: str) -> list[Any]:
    """Reads tags between separators, or a list as Python, NumPy or JSON prints one."""
    if not _PRINTED_LIST.match(cell):
        # The comma of "1,000 years" parts nothing.
        between = (
            r"(?<!\d),|,(?!\d{3}(?:,\d{3})* [^\W\d])" if separator == "," else re.escape(separator)
        )
        return list(filter(None, map(str.strip, re.split(between, cell))))
    try:
        if {"{", ":"} <= set(_QUOTED.sub("", cell)):
            entries = entries_in_json(parse_json(cell))
        else:
            quoted = map(ast.literal_eval, _QUOTED.findall(cell))
            entries = list(filter(None, map(str.strip, quoted)))
    except (SyntaxError, ValueError, Refusal):
        raise Refusal(f"“{cell[:80]}” is not a list of tags.") from None
    check_storable(entries)
    return entries


def tags_in_json(value: Any, name: str = "tag") -> list[str]:
    return [text_of_tag(entry, name) for entry in entries_in_json(value, name)]


def entries_in_json(value: Any, name: str = "tag") -> list[Any]:
    """Returns an entry for each tag: its text, or an object or a pair that holds it."""
    if isinstance(value, str):
        return entries_in_cell(value, separator_of([value]))
    if (inner := list_inside(value)) is not None:
        return inner
    if not isinstance(value, list):
        raise Refusal(f"The {name}s must be a list.")
    return [one for entry in value for one in list_inside(entry) or [entry]]


def list_inside(entry: Any) -> list[Any] | None:
    fields = entry if isinstance(entry, dict) else {}
    field = next((name for name in LIST_FIELDS if isinstance(fields.get(name), list)), None)
    if field == "taxonomy":
        return [path[-1] if path and isinstance(path, list) else path for path in fields[field]]
    if field == "text":
        # Someone who types into one box may put commas between their tags.
        typed = (entries_in_json(one) if isinstance(one, str) else [one] for one in fields[field])
        return [tag for tags in typed for tag in tags]
    return fields[field] if field else None


def text_of_tag(entry: Any, name: str = "tag") -> str:
    """A tag may come with its score, as from KeyBERT and YAKE. Their lists are best first."""
    if isinstance(entry, dict):
        entry = next((entry[field] for field in TEXT_FIELDS if field in entry), entry)
    elif isinstance(entry, list) and len(entry) == 2:
        words = [part for part in entry if not isinstance(part, int | float)]
        entry = words[0] if len(words) == 1 else entry
    return as_text(name, entry)


def rows_of_json(
    file: IO[bytes], name: str, encoding: str
) -> Iterator[tuple[int, dict[str, Any] | Refusal]]:
    """Reads a .json file: a list of rows, one row, JSON Lines, or the tags of each id."""
    document = json_document(file, name, encoding)
    if document is None:
        return json_rows(file, name, encoding)
    if isinstance(document, dict):
        is_one_row = not all(isinstance(value, list | dict) for value in document.values())
        document = (
            [document]
            if is_one_row
            else [
                {"id": item, **(value if isinstance(value, dict) else {"tags": value})}
                for item, value in document.items()
            ]
        )
    rows = document if isinstance(document, list) else [document]
    return enumerate(map(storable_object, rows), start=1)

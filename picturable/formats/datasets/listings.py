"""Files that list one item per row: JSON Lines, JSON, CSV, TSV, xlsx and Parquet."""

import json
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import chain, islice
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

from picturable.errors import Refusal
from picturable.formats.csv_files import HEADER_SEARCH_ROWS, csv_rows, under_header, widest_heading
from picturable.formats.datasets.trees import check_size
from picturable.formats.jsonl import JSONL_SUFFIXES, json_rows, parse_json
from picturable.formats.lines import decoded_lines
from picturable.formats.storable import check_storable

MAX_JSON_BYTES = 200_000_000
PARQUET_BATCH_ROWS = 64

Rows = Iterator[tuple[str, dict[str, Any] | Refusal]]
"""For each row: its place in the file, and either its fields or the reason it is unreadable."""
IsHeader = Callable[[list[str]], bool]


def listing_rows(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    """Reads a listing by its extension. A file with an unknown extension is read as JSON Lines."""
    read = READERS.get(PurePosixPath(name).suffix.casefold(), _json_lines)
    for place, fields in read(file, name, encoding, is_header):
        yield f"{name}, {place}", fields


def _json_lines(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    return ((f"line {line}", fields) for line, fields in json_rows(file, name, encoding))


def _json(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    """Reads a .json file.

    The file may hold a list of objects, an object with one such list, or JSON Lines.
    """
    lines, size = [], 0
    for line in decoded_lines(file, name, encoding, longest=MAX_JSON_BYTES):
        lines.append(line)
        if (
            lines[0].startswith("{")
            and lines[0].rstrip().endswith("}")
            and line.strip()
            and lines[1:]
        ):
            file.seek(0)
            yield from _json_lines(file, name, encoding, is_header)
            return
        if (size := size + len(line)) > MAX_JSON_BYTES:
            raise Refusal(f"{name} is over {MAX_JSON_BYTES // 10**6} MB. Save it as JSON Lines.")
    try:
        parsed = parse_json("".join(lines), name_line=True)
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from None
    if isinstance(parsed, dict):
        lists = [v for v in parsed.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        is_one_row = any(isinstance(v, str) for v in parsed.values()) and is_header(list(parsed))
        if is_one_row:
            parsed = [parsed]
        elif len(lists) == 1:
            parsed = lists[0]
    if not isinstance(parsed, list):
        raise Refusal(
            f"{name} must hold one list of objects. From pandas, save it with orient='records'."
        )
    for number, row in enumerate(parsed, start=1):
        yield f"entry {number}", _storable(row)


def _csv(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    lines = decoded_lines(file, name, encoding)
    # A text's leading spaces are kept, because `image_offset` counts them.
    rows = csv_rows(lines, is_header, None, keep_spaces=True, loose=False)
    return ((f"row {number}", fields) for number, fields in rows)


def _xlsx(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    """Reads the first sheet that has a heading row, or else the first sheet."""
    from openpyxl import load_workbook

    with _seekable(file, name, "an xlsx workbook") as copy:
        members = zipfile.ZipFile(copy).infolist()
        unpacked = sum(member.file_size for member in members)
        check_size(len(members), unpacked, sum(member.compress_size for member in members))
        sheets = []
        for sheet in load_workbook(copy, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs write a wrong size.
            rows = enumerate(([*map(_cell_text, cells)] for cells in sheet.iter_rows()), start=1)
            sheets.append((list(islice(rows, HEADER_SEARCH_ROWS)), rows))
        headed = ((row, sheet) for sheet in sheets for row in sheet[0] if is_header(row[1]))
        heading, (first_rows, rest) = next(headed, (widest_heading(sheets[0][0]), sheets[0]))
        for number, fields in under_header(heading, chain(first_rows, rest), loose=False):
            yield f"row {number}", fields if isinstance(fields, Refusal) else _storable(fields)


def _cell_text(cell: Any) -> str:
    """Returns a cell's text as the sheet shows it: 7 in the format 000 is "007"."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else unescape(str(value))


def _parquet(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    """Reads a Parquet file.

    A cell may hold a picture, as bytes or as Hugging Face's {"bytes", "path"}.
    """
    from pyarrow.parquet import ParquetFile

    with _seekable(file, name, "a Parquet file") as copy:
        batches = ParquetFile(copy, pre_buffer=False, buffer_size=2**20).iter_batches(
            PARQUET_BATCH_ROWS
        )
        rows = chain.from_iterable(batch.to_pylist() for batch in batches)
        for number, row in enumerate(rows, start=1):
            for column, value in row.items():
                if isinstance(value, dict) and value.keys() == {"bytes", "path"}:
                    row[column] = value["bytes"] or value["path"]
            pictures = {column: value for column, value in row.items() if isinstance(value, bytes)}
            plain = json.dumps(row | dict.fromkeys(pictures), default=str)
            fields = _storable(json.loads(plain, parse_constant=lambda _: None))
            yield f"row {number}", fields if isinstance(fields, Refusal) else fields | pictures


@contextmanager
def _seekable(file: IO[bytes], name: str, kind: str) -> Iterator[IO[bytes]]:
    """Yields a temporary copy of the file.

    xlsx and Parquet files are read from the end, and seeking is slow inside an archive.
    """
    with TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        # A full disk must raise here, where the error is not mistaken for a damaged file.
        copy.flush()
        try:
            yield copy
        except Refusal:
            raise
        except Exception as error:  # The parsers raise almost any exception on a damaged file.
            raise Refusal(f"{name} is not {kind}, or is damaged: {error}") from None


def _storable(row: Any) -> dict[str, Any] | Refusal:
    if not isinstance(row, dict):
        return Refusal('Each entry must be an object, such as {"id": "1", ...}.')
    try:
        check_storable(row)
    except Refusal as refusal:
        return refusal
    return row


READERS: dict[str, Callable[[IO[bytes], str, str, IsHeader], Rows]] = {
    **dict.fromkeys(JSONL_SUFFIXES, _json_lines),
    ".json": _json,
    ".csv": _csv,
    ".tsv": _csv,
    ".xlsx": _xlsx,
    ".parquet": _parquet,
}

"""Files that list items, a row each: JSON Lines, JSON, CSV, TSV, xlsx and Parquet."""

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
PARQUET_BATCH = 64

Rows = Iterator[tuple[str, dict[str, Any] | Refusal]]
"""Each row's place in its file, and its fields or why it has none."""
IsHeader = Callable[[list[str]], bool]


def listing_rows(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    """A file of no known ending is taken for JSON Lines."""
    read = READERS.get(PurePosixPath(name).suffix.casefold(), _json_lines)
    for place, fields in read(file, name, encoding, is_header):
        yield f"{name}, {place}", fields


def _json_lines(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    return ((f"line {line}", fields) for line, fields in json_rows(file, name, encoding))


def _json(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    """A list of objects, alone or as the one list in an object. Or JSON Lines under this ending."""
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
        whole = parse_json("".join(lines), name_line=True)
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from None
    if isinstance(whole, dict):
        lists = [v for v in whole.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        is_one_row = any(isinstance(v, str) for v in whole.values()) and is_header(list(whole))
        whole = [whole] if is_one_row else lists[0] if len(lists) == 1 else None
    if not isinstance(whole, list):
        raise Refusal(
            f"{name} must hold one list of objects. From pandas, save it with orient='records'."
        )
    for number, row in enumerate(whole, start=1):
        yield f"entry {number}", _storable(row)


def _csv(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    lines = decoded_lines(file, name, encoding)
    # A text's leading space counts towards the picture's position.
    rows = csv_rows(lines, is_header, None, keep_spaces=True, loose=False)
    return ((f"line {line}", fields) for line, fields in rows)


def _xlsx(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    """The first sheet that has a heading row, or else the first sheet."""
    from openpyxl import load_workbook

    with _seekable(file, name, "an xlsx workbook") as copy:
        members = zipfile.ZipFile(copy).infolist()
        check_size(len(members), *(sum(getattr(m, size) for m in members) for size in _ZIP_SIZES))
        sheets = []
        for sheet in load_workbook(copy, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs write a wrong size.
            rows = enumerate(([*map(_cell_text, cells)] for cells in sheet.iter_rows()), start=1)
            sheets.append((list(islice(rows, HEADER_SEARCH_ROWS)), rows))
        headed = ((row, sheet) for sheet in sheets for row in sheet[0] if is_header(row[1]))
        heading, (first_rows, rest) = next(headed, (widest_heading(sheets[0][0]), sheets[0]))
        for number, fields in under_header(heading, chain(first_rows, rest), loose=False):
            yield f"row {number}", fields if isinstance(fields, Refusal) else _storable(fields)


_ZIP_SIZES = ("file_size", "compress_size")


def _cell_text(cell: Any) -> str:
    """As the sheet shows it, so that 7 in the format 000 is 007."""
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
    """A picture may be in a cell: as bytes, or as Hugging Face's {"bytes", "path"}."""
    from pyarrow.parquet import ParquetFile

    with _seekable(file, name, "a Parquet file") as copy:
        batches = ParquetFile(copy, pre_buffer=False, buffer_size=2**20).iter_batches(PARQUET_BATCH)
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
    """These formats are read from their ends, which is slow inside an archive."""
    with TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()  # A full disk must show here, where it is not taken for damage.
        try:
            yield copy
        except Refusal:
            raise
        except Exception as error:  # A damaged file makes their parsers raise nearly anything.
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

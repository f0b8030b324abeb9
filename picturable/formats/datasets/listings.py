"""Files that list one item per row: JSON Lines, JSON, CSV, TSV, xlsx and Parquet."""

import json
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import chain, islice
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

from picturable.errors import Refusal
from picturable.formats.csv_files import HEADER_SEARCH_ROWS, CsvFile, NumberedRow, under_header
from picturable.formats.datasets import json_layouts
from picturable.formats.datasets.entries import Heading, Options
from picturable.formats.datasets.headings import (
    find_heading,
    first_item_row,
    heading_of,
    names_a_picture_column,
)
from picturable.formats.datasets.trees import check_size
from picturable.formats.jsonl import JSONL_SUFFIXES, json_document, json_rows, storable_object
from picturable.formats.lines import decoded_lines, numbered_lines

TEXT_SUFFIXES = (".txt", ".tab", "")
PARQUET_BATCH_ROWS = 64

Rows = Iterator[tuple[str, dict[str, Any] | Refusal | Heading]]
"""For each row: its place in the file, and either its fields or the reason it is unreadable."""


def listing_rows(file: IO[bytes], name: str, options: Options) -> Rows:
    read = READERS.get(PurePosixPath(name).suffix.casefold(), _by_content)
    for place, fields in read(file, name, options):
        yield f"{name}, {place}", fields


def _json_lines(file: IO[bytes], name: str, options: Options) -> Rows:
    return ((f"line {line}", fields) for line, fields in json_rows(file, name, options.encoding))


def _json(file: IO[bytes], name: str, options: Options) -> Rows:
    parsed = json_document(file, name, options.encoding)
    if parsed is None:
        yield from _json_lines(file, name, options)
        return
    for number, row in enumerate(json_layouts.rows_in(parsed, name, options.mapping), start=1):
        yield f"entry {number}", storable_object(row)


def _by_content(file: IO[bytes], name: str, options: Options) -> Rows:
    """Reads a file whose ending names no format: JSON, or in a text file also a table."""
    is_text = PurePosixPath(name).suffix.casefold() in TEXT_SUFFIXES
    with closing(numbered_lines(file, name, options.encoding)) as lines:
        starts = (line.lstrip()[:1] if isinstance(line, str) else "?" for _, line in lines)
        start = next(filter(None, starts), "{")
    file.seek(0)
    if start in "{[":
        return (_json_lines if start == "{" else _json)(file, name, options)
    if not is_text:
        raise Refusal(
            f"{name} is in no format that can be imported. A listing ends in "
            f"{', '.join(READERS)} or .txt, and an archive in .zip, .tar, .warc or .wacz."
        )
    return _csv(file, name, options)


def _csv(file: IO[bytes], name: str, options: Options) -> Rows:
    sheet = CsvFile(decoded_lines(file, name, options.encoding))
    starts = sheet.starts
    delimiter, heading = find_heading(starts, name, options)
    yield f"row {heading[0]}", heading_of(name, heading, starts[delimiter], [])
    # A text's leading spaces are kept, because `image_offset` counts them, unless the heading shows
    # that the file puts a space after its delimiters.
    trim = f"{delimiter} " in "".join(sheet.first_lines[heading[0] - 1 :][:1])
    for number, fields in under_header(heading, sheet.rows(delimiter, trim=trim), loose=False):
        yield f"row {number}", fields


def _xlsx(file: IO[bytes], name: str, options: Options) -> Rows:
    """Reads the first sheet that names pictures or a column for them, or else the first sheet."""
    from openpyxl import load_workbook

    with _seekable(file, name, "an xlsx workbook") as copy:
        members = zipfile.ZipFile(copy).infolist()
        unpacked = sum(member.file_size for member in members)
        check_size(len(members), unpacked, sum(member.compress_size for member in members))
        starts, rests = {}, {}
        for sheet in load_workbook(copy, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs write a wrong size.
            rows = enumerate(([*map(_cell_text, cells)] for cells in sheet.iter_rows()), start=1)
            starts[sheet.title], rests[sheet.title] = list(islice(rows, HEADER_SEARCH_ROWS)), rows
        title = max(starts, key=lambda title: _has_pictures(starts[title]))
        _, heading = find_heading({title: starts[title]}, name, options)
        unread = [
            other
            for other in starts
            if other != title and any(any(cells) for _, cells in starts[other])
        ]
        yield f"row {heading[0]}", heading_of(name, heading, starts[title], unread)
        for number, fields in under_header(
            heading, chain(starts[title], rests[title]), loose=False
        ):
            yield (
                f"row {number}",
                fields if isinstance(fields, Refusal) else storable_object(fields),
            )


def _has_pictures(rows: list[NumberedRow]) -> bool:
    return bool(first_item_row(rows)) or any(names_a_picture_column(cells) for _, cells in rows)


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


def _parquet(file: IO[bytes], name: str, options: Options) -> Rows:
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
            fields = storable_object(json.loads(plain, parse_constant=lambda _: None))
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


READERS: dict[str, Callable[[IO[bytes], str, Options], Rows]] = {
    **dict.fromkeys(JSONL_SUFFIXES, _json_lines),
    ".json": _json,
    ".csv": _csv,
    ".tsv": _csv,
    ".xlsx": _xlsx,
    ".parquet": _parquet,
}

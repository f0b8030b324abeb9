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
from picturable.formats.csv_files import HEADER_SEARCH_ROWS, csv_rows, under_header, widest_heading
from picturable.formats.datasets import json_layouts
from picturable.formats.datasets.trees import check_size
from picturable.formats.jsonl import JSONL_SUFFIXES, json_document, json_rows, storable_object
from picturable.formats.lines import decoded_lines, numbered_lines

TEXT_SUFFIXES = (".txt", ".tab", "")
PARQUET_BATCH_ROWS = 64

Rows = Iterator[tuple[str, dict[str, Any] | Refusal]]
"""For each row: its place in the file, and either its fields or the reason it is unreadable."""
IsHeader = Callable[[list[str]], bool]


def listing_rows(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    read = READERS.get(PurePosixPath(name).suffix.casefold(), _by_content)
    for place, fields in read(file, name, encoding, is_header):
        yield f"{name}, {place}", fields


def _json_lines(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    return ((f"line {line}", fields) for line, fields in json_rows(file, name, encoding))


def _json(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    parsed = json_document(file, name, encoding)
    if parsed is None:
        yield from _json_lines(file, name, encoding, is_header)
        return
    for number, row in enumerate(json_layouts.rows_in(parsed, name, is_header), start=1):
        yield f"entry {number}", storable_object(row)


def _by_content(file: IO[bytes], name: str, encoding: str, is_header: IsHeader) -> Rows:
    """Reads a file whose ending names no format: JSON, or in a text file also a table."""
    is_text = PurePosixPath(name).suffix.casefold() in TEXT_SUFFIXES
    with closing(numbered_lines(file, name, encoding)) as lines:
        starts = (line.lstrip()[:1] if isinstance(line, str) else "?" for _, line in lines)
        start = next(filter(None, starts), "{")
    file.seek(0)
    if start in "{[":
        return (_json_lines if start == "{" else _json)(file, name, encoding, is_header)
    if not is_text:
        raise Refusal(
            f"{name} is in no format that can be imported. A listing ends in "
            f"{', '.join(READERS)} or .txt, and an archive in .zip, .tar, .warc or .wacz."
        )
    return _csv(file, name, encoding, is_header)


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
            yield (
                f"row {number}",
                fields if isinstance(fields, Refusal) else storable_object(fields),
            )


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


READERS: dict[str, Callable[[IO[bytes], str, str, IsHeader], Rows]] = {
    **dict.fromkeys(JSONL_SUFFIXES, _json_lines),
    ".json": _json,
    ".csv": _csv,
    ".tsv": _csv,
    ".xlsx": _xlsx,
    ".parquet": _parquet,
}

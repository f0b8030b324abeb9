"""CSV and TSV, as spreadsheets read and write them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat

from picturable.errors import Refusal
from picturable.formats.lines import MAX_LINE_LENGTH

Cell = str | int | float | None
Numbered = tuple[int, list[str]]
"""A row's cells, after its number in the file."""

DELIMITERS = ",;\t|"
HEADER_SEARCH_ROWS = 20

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def csv_lines(rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(map(_guarded, row))
        yield line.getvalue()


def csv_rows(
    text: str | Iterable[str],
    is_header: Callable[[list[str]], bool],
    wanted: str | None,
    *,
    keep_spaces: bool = False,
    loose: bool = True,
) -> Iterator[tuple[int, dict[str, str] | Refusal]]:
    """Each row under the header with its line number, by `loose_name` of its columns.

    The header is the first row that `is_header` accepts under any usual delimiter, which passes
    over titles and "sep=" lines. `wanted` says what it looks for, should there be no such row; with
    None, the widest row will do. With `keep_spaces`, those that begin a cell are kept, unless the
    header shows that they are only the writer's habit.
    """
    lines = iter(io.StringIO(text, newline="") if isinstance(text, str) else text)
    start = list(islice(lines, HEADER_SEARCH_ROWS))
    delimiter, heading = _find_header(start, is_header, wanted)
    trim = not keep_spaces or f"{delimiter} " in "".join(start[heading[0] - 1 :][:1])
    rows = _numbered(chain(start, lines), delimiter, trim=trim)
    return under_header(heading, ((n, [*map(_unguarded, cells)]) for n, cells in rows), loose=loose)


def under_header(
    heading: Numbered, rows: Iterable[Numbered], *, loose: bool
) -> Iterator[tuple[int, dict[str, str] | Refusal]]:
    """It passes over empty rows, repeats of the header, and columns that have no heading."""
    header_line, header = heading[0], list(map(loose_name, heading[1]))
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise Refusal(f"Line {header_line} has the heading “{repeated[0]}” twice.")
    names = header if loose else [cell.strip() for cell in heading[1]]
    for line, cells in rows:
        if line <= header_line or not any(map(str.strip, cells)):
            continue
        if any(map(str.strip, cells[len(header) :])):
            yield line, Refusal(f"The row has {len(cells)} cells under {len(header)} headings.")
        elif not all(
            len(a) < 200 and loose_name(a) == b for a, b in zip(cells, header, strict=False)
        ):
            padded = zip(names, chain(cells, repeat("")), strict=False)
            yield line, {name: cell for name, cell in padded if name}


def widest_heading(rows: Iterable[Numbered]) -> Numbered:
    """The first of the rows with most short cells."""
    return max(rows, key=lambda row: _heading_width(row[1]), default=(1, []))


def loose_name(column: str) -> str:
    """Case, spaces and hyphens in a heading do not matter."""
    return re.sub(r"[\s_-]+", "_", column.strip().casefold())


def _heading_width(cells: list[str]) -> int:
    return 0 if any(len(cell) > 64 for cell in cells) else sum(bool(cell.strip()) for cell in cells)


def _find_header(
    start: list[str], is_header: Callable[[list[str]], bool], wanted: str | None
) -> tuple[str, Numbered]:
    readings = {each: list(_numbered(start, each, strict=False)) for each in DELIMITERS}
    # By line first: a text further down may look like a header under the wrong delimiter.
    fitting = [
        (row[0], -len(row[1]), delimiter, row)
        for delimiter, rows in readings.items()
        for row in rows
        if is_header(list(map(loose_name, row[1])))
    ]
    if fitting:
        return min(fitting, key=lambda found: found[:2])[2:]
    widest = {delimiter: widest_heading(rows) for delimiter, rows in readings.items()}
    delimiter = max(widest, key=lambda each: _heading_width(widest[each][1]))
    if wanted is None:
        return delimiter, widest[delimiter]
    found = ", ".join(widest[delimiter][1]) or "none"
    raise Refusal(f"No heading row has {wanted}. The columns found: {found}.")


def _numbered(
    lines: Iterable[str], delimiter: str, *, strict: bool = True, trim: bool = True
) -> Iterator[Numbered]:
    csv.field_size_limit(MAX_LINE_LENGTH)
    # Strictly, or one stray quote would silently swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=trim, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise Refusal(f"Line {line} is not valid CSV: {error}. Check its quotes.") from None


def _guarded(cell: Cell) -> Cell:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell

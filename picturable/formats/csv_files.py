"""CSV and TSV, as spreadsheets read and write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat

from picturable.errors import Refusal
from picturable.formats.lines import MAX_LINE_LENGTH

Cell = str | int | float | None
NumberedRow = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and the row's cells."""

DELIMITERS = ",;\t|"
HEADER_SEARCH_ROWS = 20

# Excel obeys this line, and does not show it as a row.
_DELIMITER_HINT = re.compile(r'"?sep=."?\s*', re.IGNORECASE)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def csv_lines(rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(map(_escape_formula, row))
        yield line.getvalue()


def csv_rows(
    text: str | Iterable[str],
    is_header: Callable[[list[str]], bool],
    wanted: str,
    *,
    field: str = "",
    own_heading: Sequence[str] = (),
) -> Iterator[tuple[int, dict[str, str] | Refusal]]:
    """Yields the number and the cells of each row below the header, by their `loose_name`.

    The header is the first row that `is_header` accepts under any usual delimiter, so titles are
    skipped. If there is no such row, `wanted` describes the header in the refusal, and `field` is
    where the user can name other columns.

    A file whose header begins with `own_heading` was written by `csv_lines`. Only in such a file
    is a leading apostrophe a guard against formulas, and not a part of the text.
    """
    file = CsvFile(text)
    delimiter, heading = _find_header(file.starts, is_header, wanted, field)
    rows = file.rows(delimiter)
    if own_heading and heading[1][: len(own_heading)] == list(own_heading):
        rows = ((number, [*map(_unescape_formula, cells)]) for number, cells in rows)
    return under_header(heading, rows, loose=True)


class CsvFile:
    """A file whose delimiter is still to be chosen."""

    def __init__(self, text: str | Iterable[str]) -> None:
        self._rest = iter(io.StringIO(text, newline="") if isinstance(text, str) else text)
        self.first_lines = list(islice(self._rest, HEADER_SEARCH_ROWS))
        if self.first_lines and _DELIMITER_HINT.fullmatch(self.first_lines[0]):
            del self.first_lines[0]

    @property
    def starts(self) -> dict[str, list[NumberedRow]]:
        """The first rows, as each delimiter gives them."""
        return {
            delimiter: list(_numbered_rows(self.first_lines, delimiter, strict=False))
            for delimiter in DELIMITERS
        }

    def rows(self, delimiter: str, *, trim: bool = True) -> Iterator[NumberedRow]:
        return _numbered_rows(chain(self.first_lines, self._rest), delimiter, trim=trim)


def under_header(
    heading: NumberedRow, rows: Iterable[NumberedRow], *, loose: bool
) -> Iterator[tuple[int, dict[str, str] | Refusal]]:
    """Yields the rows below the header as dictionaries.

    Empty rows, repeats of the header, and columns without a heading are skipped.
    """
    header_number, header = heading[0], list(map(loose_name, heading[1]))
    if repeated := [name for name, uses in Counter(header).items() if name and uses > 1]:
        raise Refusal(f"Row {header_number} has the heading “{repeated[0]}” twice.")
    names = header if loose else [cell.strip() for cell in heading[1]]
    for number, cells in rows:
        if number <= header_number or not any(map(str.strip, cells)):
            continue
        if any(map(str.strip, cells[len(header) :])):
            yield number, Refusal(f"The row has {len(cells)} cells under {len(header)} headings.")
        elif not all(
            len(cell) < 200 and loose_name(cell) == name
            for cell, name in zip(cells, header, strict=False)
        ):
            padded = zip(names, chain(cells, repeat("")), strict=False)
            yield number, {name: cell for name, cell in padded if name}


def unit_of(name: str) -> str:
    """People find a place in a CSV file by its row, because one cell may take many lines."""
    if name.casefold().endswith(".json"):
        return "entry"
    return "row" if name.casefold().endswith((".csv", ".tsv")) else "line"


def place(name: str, number: int) -> str:
    return f"{name}, {unit_of(name)} {number}"


def loose_name(column: str) -> str:
    """Normalises a heading so that case, spaces and hyphens do not matter."""
    return re.sub(r"[\s_-]+", "_", column.strip().casefold())


def heading_width(cells: list[str]) -> int:
    """Counts the cells that are not empty. A row with a long cell is unlikely to be a header."""
    return 0 if any(len(cell) > 64 for cell in cells) else sum(bool(cell.strip()) for cell in cells)


def _find_header(
    starts: dict[str, list[NumberedRow]],
    is_header: Callable[[list[str]], bool],
    wanted: str,
    field: str,
) -> tuple[str, NumberedRow]:
    # The earliest line wins, because a text further down may look like a header under the wrong
    # delimiter.
    fitting = [
        (row[0], -len(row[1]), delimiter, row)
        for delimiter, rows in starts.items()
        for row in rows
        if is_header(list(map(loose_name, row[1])))
    ]
    if fitting:
        return min(fitting, key=lambda found: found[:2])[2:]
    every_row = (cells for rows in starts.values() for _, cells in rows)
    found = ", ".join(max(every_row, key=heading_width, default=[])) or "none"
    raise Refusal(f"No heading row has {wanted}. The columns found: {found}.", field=field)


def _numbered_rows(
    lines: Iterable[str], delimiter: str, *, strict: bool = True, trim: bool = True
) -> Iterator[NumberedRow]:
    csv.field_size_limit(MAX_LINE_LENGTH)
    # Without strict parsing, one stray quote would silently swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=trim, strict=strict)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            yield number, cells
    except csv.Error as error:
        if strict:
            raise Refusal(
                f"Row {number + 1} is not valid CSV: {error}. Check its quotes."
            ) from None


def _escape_formula(cell: Cell) -> Cell:
    """Adds a leading apostrophe to text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescape_formula(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell

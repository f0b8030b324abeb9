"""Finding the row of a sheet that names its columns."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from picturable.errors import Refusal
from picturable.formats.csv_files import NumberedRow, heading_width, loose_name
from picturable.formats.datasets.entries import Heading, Options
from picturable.formats.datasets.guessing import USUAL_NAMES, is_like_a_picture
from picturable.formats.datasets.records import is_address

T = TypeVar("T")


def names_a_picture_column(cells: Iterable[str]) -> bool:
    headings = {loose_name(cell) for cell in cells} - {""}
    return len(headings) > 1 and not headings.isdisjoint(USUAL_NAMES["image"])


def first_item_row(rows: Iterable[NumberedRow]) -> int | None:
    return next((number for number, cells in rows if any(map(is_like_a_picture, cells))), None)


def find_heading(
    readings: Mapping[T, list[NumberedRow]], name: str, options: Options
) -> tuple[T, NumberedRow]:
    """Chooses among the readings of a sheet's first rows, and among the rows of that reading.

    The heading stands above the first row that names a picture file. Among those rows, one that
    names a column for pictures wins, and failing that the widest. The
    columns that the user has chosen play no part, so choosing them cannot move the heading.
    """
    rows = [(reading, row) for reading in readings for row in readings[reading]]
    if options.heading_row:
        rows = [(reading, row) for reading, row in rows if row[0] == options.heading_row]
        if not any(any(cells) for _, (_, cells) in rows):
            raise Refusal(f"Row {options.heading_row} of {name} is empty.", field="heading_row")
    elif first_item := first_item_row(sorted(row for _, row in rows if _width(row[1]) > 1)):
        rows = [(reading, row) for reading, row in rows if row[0] < first_item]
        if not any(_width(cells) for _, (_, cells) in rows):
            raise Refusal(
                f"Row {first_item} of {name} names a picture, and no row above it names the "
                "columns. Add such a row, or say which row it is.",
                field="heading_row",
            )
    # The earliest of the rows that name a picture column wins, because a text further down may
    # look like a heading under the wrong delimiter.
    named = [(reading, row) for reading, row in rows if _is_named(row[1])]
    if named:
        return min(named, key=lambda found: (found[1][0], -len(found[1][1])))
    nothing: tuple[T, NumberedRow] = next(iter(readings)), (1, [])
    return max(
        rows, key=lambda found: (heading_width(found[1][1]), _width(found[1][1])), default=nothing
    )


def heading_of(
    name: str, heading: NumberedRow, rows: list[NumberedRow], unread: list[str]
) -> Heading:
    """`unread` has the names of the workbook's other sheets that are not empty."""
    above = [number for number, cells in rows if number < heading[0] and _width(cells)]
    notes = []
    if above:
        rows_above = f"Row {above[0]}" if len(above) == 1 else f"Rows {above[0]} to {above[-1]}"
        notes.append(
            f"The heading of {name} is row {heading[0]}. {rows_above} above it "
            f"{'was' if len(above) == 1 else 'were'} not read."
        )
    if unread:
        notes.append(f"One sheet of {name} was read, and these were not: {', '.join(unread)}.")
    return Heading(heading[0], [cell.strip() for cell in heading[1] if cell.strip()], notes)


def _is_named(cells: list[str]) -> bool:
    return names_a_picture_column(cells) and not any(map(is_address, cells))


def _width(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)

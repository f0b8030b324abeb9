"""Finding the row of a sheet that names its columns."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from picturable.errors import Refusal
from picturable.formats.csv_files import NumberedRow, heading_width, loose_name
from picturable.formats.datasets.entries import Heading, Options
from picturable.formats.datasets.guessing import USUAL_NAMES, is_like_a_picture
from picturable.formats.datasets.records import is_address

MAX_WORDS_OF_A_HEADING = 4

T = TypeVar("T")


def names_a_picture_column(cells: Iterable[str]) -> bool:
    headings = {loose_name(cell) for cell in cells} - {""}
    return len(headings) > 1 and not headings.isdisjoint(USUAL_NAMES["image"])


def first_item_row(rows: Iterable[NumberedRow]) -> int | None:
    items = (row for row in rows if _width(row[1]) > 1 and any(map(is_like_a_picture, row[1])))
    return min((number for number, _ in items), default=None)


def find_heading(
    readings: Mapping[T, list[NumberedRow]], name: str, options: Options
) -> tuple[T, NumberedRow]:
    """Chooses among the readings of a sheet's first rows, and among the rows of that reading.

    The heading stands above the first row that names a picture file, unless it names several
    fields. A row that names the column for pictures wins, and failing that the widest.
    """
    rows = [(reading, row) for reading in readings for row in readings[reading]]
    chosen = loose_name(options.mapping.get("image", ""))
    if options.heading_row:
        rows = [(reading, row) for reading, row in rows if row[0] == options.heading_row]
        if not any(any(cells) for _, (_, cells) in rows):
            raise Refusal(f"Row {options.heading_row} of {name} is empty.", field="heading_row")
    elif first_item := first_item_row(row for _, row in rows):
        rows = [(one, row) for one, row in rows if row[0] < first_item or _names_fields(row[1])]
        if not any(_width(cells) for _, (_, cells) in rows):
            raise Refusal(
                f"Row {first_item} of {name} names a picture, and no row above it names the "
                "columns. Add such a row, or say which row it is.",
                field="heading_row",
            )
    # The earliest such row wins, because a text further down may look like a heading under the
    # wrong delimiter.
    if named := [(reading, row) for reading, row in rows if _is_named(row[1], chosen)]:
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


def _is_named(cells: list[str], chosen: str) -> bool:
    """An item may have a cell such as "Photo", but then also has an address or a sentence."""
    if chosen and chosen in map(loose_name, cells) and _width(cells) > 1:
        return True
    is_item = any(is_address(cell) or len(cell.split()) > MAX_WORDS_OF_A_HEADING for cell in cells)
    return _names_fields(cells) or (names_a_picture_column(cells) and not is_item)


def _names_fields(cells: list[str]) -> bool:
    headings = set(map(loose_name, cells))
    named = [name for name, usual in USUAL_NAMES.items() if not headings.isdisjoint(usual)]
    return "image" in named and not {"id", "text", "caption"}.isdisjoint(named)


def _width(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)

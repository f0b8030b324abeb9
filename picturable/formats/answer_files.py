"""Files of a system's answers: JSON, CSV, or SemEval's `word.pos id :: one;two`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from picturable.errors import Refusal, Rejection
from picturable.formats import tag_lists
from picturable.formats.csv_files import csv_rows, loose_name, place, unit_of
from picturable.formats.datasets.records import as_text
from picturable.formats.jsonl import JSONL_SUFFIXES, json_rows
from picturable.formats.lines import decoded_lines
from picturable.formats.tag_files import semeval
from picturable.formats.tag_files.answer import MAX_TAG_LENGTH
from picturable.formats.tag_files.readers import whole_number

MAX_BYTES = 100_000_000
MAX_GUESSES = 10_000
MAX_PROBLEMS_SHOWN = 20

# The name of the field that holds the guesses identifies the task. A plural field holds a list of
# guesses, and a singular field holds one guess per row.
TASK_BY_LIST_FIELD = {"tags": "tagging", "pictures": "illustration"}
TASK_BY_SINGLE_FIELD = {"tag": "tagging", "picture": "illustration"}

SEMEVAL_EXAMPLE = (
    "A SemEval answer looks like “picture.n 7 :: dog;pet”. "
    "Other formats must end in .jsonl, .json, .csv or .tsv."
)


class Entry(NamedTuple):
    line: int
    id: str
    guesses: list[str]
    """The guessed tags or picture ids, best first."""
    task: str | None
    """The task that the guesses are for, or None if the format does not say."""


class BadFile(Refusal):
    def __init__(self, problems: Sequence[Rejection]) -> None:
        lines = [f"{problem.where}: {problem.reason}" for problem in problems[:MAX_PROBLEMS_SHOWN]]
        if more := len(problems) - len(lines):
            lines.append(f"There are {more:,} more problems.")
        field = next((problem.field for problem in problems if problem.field), "")
        super().__init__("\n".join(lines), field=field)


ParsedLines = Iterator[Entry | tuple[int, Refusal]]


def read_entries(file: IO[bytes], name: str, encoding: str) -> tuple[list[Entry], list[Rejection]]:
    """Returns an entry for each id, and a rejection for each bad line.

    The extension of `name` decides the format.
    """
    suffix = PurePath(name).suffix.casefold()
    if suffix in JSONL_SUFFIXES:
        parsed_lines = _from_json(json_rows(file, name, encoding))
    elif suffix == ".json":
        parsed_lines = _from_json(tag_lists.rows_of_json(file, name, encoding))
    elif suffix in (".csv", ".tsv"):
        parsed_lines = _from_csv("".join(decoded_lines(file, name, encoding)))
    else:
        parsed_lines = _from_semeval(decoded_lines(file, name, encoding))
    entries: dict[str, Entry] = {}
    problems = []
    for parsed in parsed_lines:
        if not isinstance(parsed, Entry):
            line, refusal = parsed
            problems.append(Rejection.of(place(name, line), refusal))
        elif reason := _problem_with(parsed, entries, name):
            problems.append(Rejection(place(name, parsed.line), reason))
        else:
            entries[parsed.id] = parsed
    if not entries and not problems:
        raise Refusal(f"{name} has no answers.")
    return list(entries.values()), problems


def _problem_with(entry: Entry, earlier: dict[str, Entry], name: str) -> str | None:
    if not entry.id:
        return "The id is empty."
    if entry.id in earlier:
        first = f"{unit_of(name)} {earlier[entry.id].line}"
        return f"The id “{entry.id[:80]}” was already given on {first}."
    if len(entry.guesses) > MAX_GUESSES:
        return f"There are more than {MAX_GUESSES:,} guesses."
    if entry.task != "illustration" and any(len(tag) > MAX_TAG_LENGTH for tag in entry.guesses):
        return f"A tag is longer than {MAX_TAG_LENGTH} characters."
    return None


def _entry(line: int, item_id: str, guesses: Iterable[str], task: str | None) -> Entry:
    return Entry(line, item_id.strip(), list(filter(None, map(str.strip, guesses))), task)


def _from_json(rows: Iterable[tuple[int, dict[str, Any] | Refusal]]) -> ParsedLines:
    for line, row in rows:
        try:
            if isinstance(row, Refusal):
                raise row
            fields = {loose_name(name): value for name, value in row.items()}
            list_fields = [name for name in TASK_BY_LIST_FIELD if name in fields]
            if "id" not in fields or len(list_fields) != 1:
                raise Refusal('A row needs an "id", and a list of either "tags" or "pictures".')
            guesses = tag_lists.tags_in_json(fields[list_fields[0]], list_fields[0][:-1])
            yield _entry(
                line, as_text("id", fields["id"]), guesses, TASK_BY_LIST_FIELD[list_fields[0]]
            )
        except Refusal as refusal:
            yield line, refusal


def _from_csv(text: str) -> ParsedLines:
    columns = TASK_BY_LIST_FIELD | TASK_BY_SINGLE_FIELD
    wanted = f"id, and one of {', '.join(columns)}"
    rows = []

    def is_header(header: list[str]) -> bool:
        return "id" in header and len(columns.keys() & header) == 1

    for line, row in csv_rows(text, is_header, wanted, own_heading=("id", "rank")):
        if isinstance(row, Refusal):
            yield line, row
        else:
            rows.append((line, row))
    column = next((name for _, row in rows for name in columns if name in row), None)
    if column is None:
        return
    cells = [row[column] for _, row in rows]
    has_row_per_id = len({row["id"] for _, row in rows}) == len(rows) and "rank" not in rows[0][1]
    if column in TASK_BY_SINGLE_FIELD and not (has_row_per_id and tag_lists.hold_lists(cells)):
        yield from _from_single_rows(rows, column)
        return
    separator = tag_lists.separator_of(cells)
    for line, row in rows:
        try:
            guesses = tag_lists.tags_in_cell(row[column], separator)
            yield _entry(line, row["id"], guesses, columns[column])
        except Refusal as refusal:
            yield line, refusal


def _from_single_rows(rows: Iterable[tuple[int, dict[str, str]]], column: str) -> ParsedLines:
    """Reads a CSV file that has one guess per row.

    The rank column, if present, orders the guesses, because the sheet may have been sorted.
    """
    ranked: dict[str, dict[int, str]] = {}
    first_line: dict[str, int] = {}
    for line, row in rows:
        item_id = row["id"].strip()
        first_line.setdefault(item_id, line)
        guesses = ranked.setdefault(item_id, {})
        try:
            rank = whole_number("rank", row["rank"]) if "rank" in row else line
            if rank is None or rank in guesses:
                raise Refusal("The rank is empty." if rank is None else f"Rank {rank} is repeated.")
            guesses[rank] = row[column]
        except Refusal as refusal:
            yield line, refusal
    for item_id, guesses in ranked.items():
        in_order = (guesses[rank] for rank in sorted(guesses))
        yield _entry(first_line[item_id], item_id, in_order, TASK_BY_SINGLE_FIELD[column])


def _from_semeval(lines: Iterable[str]) -> ParsedLines:
    """A file that does not begin as SemEval's is in another format, so one message is enough."""
    has_answers = False
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            yield _entry(number, *semeval.parse_line(line, SEMEVAL_EXAMPLE), None)
            has_answers = True
        except Refusal as refusal:
            yield number, refusal
            if not has_answers:
                return

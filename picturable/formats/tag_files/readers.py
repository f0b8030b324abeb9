from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import PurePath
from typing import IO, Any, TypeVar

from picturable.errors import Refusal, Rejection
from picturable.formats import tag_lists
from picturable.formats.csv_files import csv_rows, loose_name, place
from picturable.formats.datasets.records import as_text
from picturable.formats.jsonl import JSONL_SUFFIXES, json_rows
from picturable.formats.lines import decoded_lines
from picturable.formats.storable import check_storable
from picturable.formats.tag_files import label_studio, mturk, semeval
from picturable.formats.tag_files.answer import (
    COUNTS_PREFIX,
    CSV_HEADING,
    MARKS,
    MAX_TAG_LENGTH,
    Answer,
    Pick,
)

MAPPABLE_FIELDS = ("id", "annotator", "tags")
MAX_NAME_LENGTH = 150

T = TypeVar("T")
ParsedLines = Iterator[tuple[int, Answer | Refusal]]


def read_answers(
    file: IO[bytes],
    name: str,
    mapping: Mapping[str, str],
    encoding: str,
    *,
    else_semeval: bool = False,
) -> Iterator[tuple[str, Answer] | Rejection]:
    """Yields each answer with its location. The extension of `name` decides the format."""
    if unknown := mapping.keys() - MAPPABLE_FIELDS:
        raise Refusal(
            f"“{unknown.pop()}” cannot be mapped. These can: {', '.join(MAPPABLE_FIELDS)}.",
            field="map",
        )
    suffix = PurePath(name).suffix.casefold()
    if suffix in (*JSONL_SUFFIXES, ".json"):
        read = tag_lists.rows_of_json if suffix == ".json" else json_rows
        rows = list(read(file, name, encoding))
        if label_studio.is_export(rows):
            parsed_lines = _convert_rows(
                label_studio.answers_in(rows, mapping), partial(_from_json, mapping={})
            )
        else:
            parsed_lines = _convert_rows(rows, partial(_from_json, mapping=mapping))
    elif suffix in (".csv", ".tsv"):
        parsed_lines = _from_csv("".join(decoded_lines(file, name, encoding)), mapping)
    elif else_semeval or suffix in (".gold", ".semeval", ".txt"):
        parsed_lines = _from_semeval(decoded_lines(file, name, encoding))
    else:
        raise Refusal(
            f"{name} must end in .jsonl, .json, .csv, .tsv or, for SemEval gold, .semeval or .gold."
        )
    for line, answer in _convert_rows(parsed_lines, _checked):
        if isinstance(answer, Refusal):
            yield Rejection.of(place(name, line), answer)
        else:
            yield place(name, line), answer


def _convert_rows(
    rows: Iterable[tuple[int, T | Refusal]], convert: Callable[[T], Answer]
) -> ParsedLines:
    for line, row in rows:
        try:
            yield line, row if isinstance(row, Refusal) else convert(row)
        except Refusal as refusal:
            yield line, refusal


def _checked(answer: Answer) -> Answer:
    check_storable([answer.id, answer.annotator, answer.reason, *(tag.text for tag in answer.tags)])
    if not answer.id or not answer.annotator:
        raise Refusal(f"The {'annotator' if answer.id else 'id'} is empty.")
    if len(answer.annotator) > MAX_NAME_LENGTH:
        raise Refusal(f"The annotator's name is longer than {MAX_NAME_LENGTH} characters.")
    if any(len(tag.text) > MAX_TAG_LENGTH for tag in answer.tags):
        raise Refusal(f"A tag is longer than {MAX_TAG_LENGTH} characters.")
    return answer


def _from_json(row: dict[str, Any], mapping: Mapping[str, str]) -> Answer:
    fields = {loose_name(name): value for name, value in row.items()}
    try:
        item_id, annotator, tags = (
            fields[loose_name(mapping.get(name, name))] for name in MAPPABLE_FIELDS
        )
    except KeyError as missing:
        raise Refusal(f"There is no {missing} field. The row has: {', '.join(row)}.") from None
    return Answer(
        as_text("id", item_id).strip(),
        as_text("annotator", annotator).strip(),
        list(map(_pick_of, tag_lists.entries_in_json(tags))),
    )


def _pick_of(entry: Any) -> Pick:
    """A span that has only its offsets gets its text from the item later."""
    if not isinstance(entry, dict):
        return Pick(tag_lists.text_of_tag(entry).strip())
    # A span's label names its class, and not its text.
    is_bare_span = entry.keys() >= {"start", "end"} and entry.keys().isdisjoint(
        set(tag_lists.TEXT_FIELDS) - {"label"}
    )
    return _pick("" if is_bare_span else tag_lists.text_of_tag(entry), entry)


def _pick(text: str, fields: Mapping[str, Any]) -> Pick:
    start, end = (whole_number(name, fields.get(name)) for name in ("start", "end"))
    mark = as_text("mark", fields.get("mark")).strip().casefold()
    # A file from elsewhere may have a column of this name that means something else.
    return Pick(text.strip(), start, end, mark if mark in MARKS else "")


def whole_number(name: str, value: Any) -> int | None:
    # A column with gaps comes back from pandas as 12.0.
    digits = as_text(name, value).strip().removesuffix(".0")
    if digits and not (digits.isdecimal() and len(digits) < 10):
        raise Refusal(f"The {name} must be a whole number, not “{digits[:40]}”.")
    return int(digits) if digits else None


def _from_csv(text: str, mapping: Mapping[str, str]) -> ParsedLines:
    defaults = {"id": "id", "annotator": "annotator", "tags": "tag"}
    columns = [loose_name(mapping.get(name, default)) for name, default in defaults.items()]
    item, annotator, tag = columns
    tag_columns = [tag] if "tags" in mapping else [tag, "tags"]

    def is_header(header: list[str]) -> bool:
        has_tags = not set(tag_columns).isdisjoint(header)
        return mturk.WORKER in header or (has_tags and {item, annotator} <= set(header))

    wanted = f"{', '.join(columns)} (or your own names for them), or a batch's WorkerId"
    rows = list(csv_rows(text, is_header, wanted, field="map", own_heading=CSV_HEADING))
    read = [row for _, row in rows if isinstance(row, dict)]
    if read and mturk.WORKER in read[0]:
        return _convert_rows(rows, partial(mturk.to_answer, mapping=mapping))
    tag = next((name for name in tag_columns if read and name in read[0]), tag)
    cells = [row[tag] for row in read]
    has_row_per_answer = len({(row[item], row[annotator]) for row in read}) == len(read)
    is_of_one_tag = any(row.get("rank") or row.get("start") for row in read)
    is_plural = tag.endswith("s") or tag_lists.hold_lists(cells)
    if (has_row_per_answer and is_plural and not is_of_one_tag) or tag_lists.hold_objects(cells):
        separator = tag_lists.separator_of(cells)

        def as_answer(row: dict[str, str]) -> Answer:
            picks = list(map(_pick_of, tag_lists.entries_in_cell(row[tag], separator)))
            return Answer(row[item].strip(), row[annotator].strip(), picks)

        return _convert_rows(rows, as_answer)
    return _from_tag_rows(rows, item, annotator, tag)


def _from_tag_rows(
    rows: Iterable[tuple[int, dict[str, str] | Refusal]], item: str, annotator: str, tag: str
) -> ParsedLines:
    """Reads a CSV file that has one tag per row.

    An answer's rows need not be adjacent, because the sheet may have been sorted.
    """
    groups: defaultdict[tuple[str, str], list[tuple[int, dict[str, str]]]] = defaultdict(list)
    for line, row in rows:
        if isinstance(row, Refusal):
            yield line, row
        else:
            groups[row[item].strip(), row[annotator].strip()].append((line, row))

    for names, group in groups.items():
        ranked: dict[int, Pick] = {}
        for line, row in group:
            try:
                rank = whole_number("rank", row.get("rank"))
                if rank is None and "rank" in row:
                    raise Refusal("The rank is empty.")
                if rank in ranked:
                    raise Refusal(f"{names[1]} has two tags of rank {rank} for “{names[0]}”.")
                pick = _pick(row[tag], row)
                ranked[line if rank is None else rank] = pick
            except Refusal as refusal:
                yield line, refusal
                break
        else:
            yield group[0][0], Answer(*names, [ranked[rank] for rank in sorted(ranked)])


def _from_semeval(lines: Iterable[str]) -> ParsedLines:
    """Turns SemEval's vote counts into answers by synthetic voters.

    Voter n gives every tag that has at least n votes, which reproduces the counts.
    """
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            item_id, counts = semeval.parse_gold_line(line)
        except Refusal as refusal:
            yield number, refusal
            continue
        for voter in range(1, max((votes for _, votes in counts), default=1) + 1):
            picks = [Pick(tag) for tag, votes in counts if votes >= voter]
            yield number, Answer(item_id, f"{COUNTS_PREFIX}{voter}", picks)

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from typing import Any

from picturable import names
from picturable.formats.csv_files import csv_lines
from picturable.formats.jsonl import json_lines
from picturable.formats.tag_files import semeval
from picturable.formats.tag_files.answer import CSV_HEADING, WRONG, Answer, Pick
from picturable.measures.votes import Tally
from picturable.text.keys import Key


def as_json_lines(answers: Iterable[Answer]) -> Iterator[str]:
    return json_lines(
        {
            "id": answer.id,
            "annotator": answer.annotator,
            "tags": list(map(_as_json, answer.tags)),
        }
        for answer in answers
    )


def _as_json(tag: Pick) -> dict[str, Any]:
    return {name: value for name, value in tag._asdict().items() if value or name != "mark"}


def as_csv(answers: Iterable[Answer], *, has_marks: bool = False) -> Iterator[str]:
    header = [*CSV_HEADING, "mark"] if has_marks else CSV_HEADING
    rows = (
        [answer.id, answer.annotator, rank, *tag][: len(header)]
        for answer in answers
        for rank, tag in enumerate(answer.tags, start=1)
    )
    return csv_lines(chain([header], rows))


def as_semeval_gold(answers: Iterable[Answer]) -> Iterator[str]:
    """Yields a gold line for each item. The answers to one item must be adjacent."""
    for (item_id, language), group in groupby(answers, lambda answer: (answer.id, answer.language)):
        votes = [[tag.text for tag in answer.tags if tag.mark != WRONG] for answer in group]
        if counts := Tally(votes, Key(language)).ranked():
            yield semeval.gold_line(item_id, counts)


WRITERS: dict[str, Callable[[Iterable[Answer]], Iterator[str]]] = {
    "jsonl": as_json_lines,
    "csv": as_csv,
    "semeval": as_semeval_gold,
}


def write(answers: Iterable[Answer], file_format: str, *, has_marks: bool = False) -> Iterator[str]:
    if file_format not in WRITERS:
        raise names.not_found("format", file_format, WRITERS)
    if file_format == "csv":
        return as_csv(answers, has_marks=has_marks)
    return WRITERS[file_format](answers)

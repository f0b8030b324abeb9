from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby

from picturable import names
from picturable.formats.csv_files import csv_lines
from picturable.formats.jsonl import json_lines
from picturable.formats.tag_files import semeval
from picturable.formats.tag_files.answer import Answer
from picturable.measures.votes import Tally
from picturable.text.keys import Key


def as_json_lines(answers: Iterable[Answer]) -> Iterator[str]:
    return json_lines(
        {
            "id": answer.id,
            "annotator": answer.annotator,
            "tags": [tag._asdict() for tag in answer.tags],
        }
        for answer in answers
    )


def as_csv(answers: Iterable[Answer]) -> Iterator[str]:
    rows = (
        (answer.id, answer.annotator, rank, *tag)
        for answer in answers
        for rank, tag in enumerate(answer.tags, start=1)
    )
    return csv_lines(chain([("id", "annotator", "rank", "tag", "start", "end")], rows))


def as_semeval_gold(answers: Iterable[Answer]) -> Iterator[str]:
    """Yields a gold line for each item. The answers to one item must be adjacent."""
    for (item_id, language), group in groupby(answers, lambda answer: (answer.id, answer.language)):
        tally = Tally([[tag.text for tag in answer.tags] for answer in group], Key(language))
        yield semeval.gold_line(item_id, tally.ranked())


WRITERS: dict[str, Callable[[Iterable[Answer]], Iterator[str]]] = {
    "jsonl": as_json_lines,
    "csv": as_csv,
    "semeval": as_semeval_gold,
}


def write(answers: Iterable[Answer], file_format: str) -> Iterator[str]:
    if file_format not in WRITERS:
        raise names.not_found("format", file_format, WRITERS)
    return WRITERS[file_format](answers)

"""The lines of SemEval-2007 task 10: `word.pos id :: tag 3;tag 1;`, or answers without counts."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from picturable.errors import Refusal

MAX_VOTES = 100

_LINE = re.compile(r"\S+\s+(?P<id>\S+)\s+:::?(?!:)(?P<entries>.*)")
_ENTRY = re.compile(r"(?P<tag>.*\S)\s+(?P<votes>[0-9]{1,9})", re.DOTALL)


def gold_line(item_id: str, counts: Iterable[tuple[str, int]]) -> str:
    """Formats one item's gold line.

    `counts` must start with the most frequent tag, which the official scorer takes for the mode.
    """
    entries = "".join(f"{_escaped(tag, ';%')} {votes};" for tag, votes in counts)
    return f"picture.n {_escaped(item_id, '% ')} :: {entries}\n"


def parse_line(line: str, example: str) -> tuple[str, list[str]]:
    """Returns a line's id and entries. `example` tells the user what a good line looks like."""
    parts = _LINE.fullmatch(line.strip())
    if parts is None:
        raise Refusal(example)
    item_id, *entries = map(unquote, [parts["id"], *map(str.strip, parts["entries"].split(";"))])
    if "\0" in "".join([item_id, *entries]):
        raise Refusal("%00 is not a character of text.")
    return item_id, list(filter(None, entries))


def parse_gold_line(line: str) -> tuple[str, list[tuple[str, int]]]:
    example = "A line of SemEval gold looks like “picture.n 7 :: dog 3;pet 1;”."
    item_id, entries = parse_line(line, example)
    counts = []
    for entry in entries:
        parts = _ENTRY.fullmatch(entry)
        if parts is None or not 1 <= int(parts["votes"]) <= MAX_VOTES:
            raise Refusal(f"“{entry[:80]}” is not a tag followed by a count from 1 to {MAX_VOTES}.")
        counts.append((parts["tag"], int(parts["votes"])))
    return item_id, counts


def _escaped(text: str, reserved: str) -> str:
    """Percent-encodes the characters that would break a line, because the format has no quoting."""
    return "".join(
        quote(character) if character in reserved or not character.isprintable() else character
        for character in text
    )

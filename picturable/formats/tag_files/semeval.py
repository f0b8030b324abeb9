"""The gold format of SemEval-2007 task 10: `word.pos id :: tag 3;tag 1;`."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from picturable.errors import Refusal

MAX_VOTES = 100

_LINE = re.compile(r"\s*\S+\s+(?P<id>\S+)\s+::\s+(?P<entries>.*)")
_ENTRY = re.compile(r"(?P<tag>.*\S)\s+(?P<votes>[0-9]{1,9})")


def gold_line(item_id: str, counts: Iterable[tuple[str, int]]) -> str:
    """Formats one item's gold line.

    `counts` must start with the most frequent tag, which the official scorer takes for the mode.
    """
    entries = "".join(f"{_escaped(tag, ';%')} {votes};" for tag, votes in counts)
    return f"picture.n {_escaped(item_id, '% ')} :: {entries}\n"


def parse_gold_line(line: str) -> tuple[str, list[tuple[str, int]]]:
    parts = _LINE.match(line)
    if parts is None:
        raise Refusal("A line of SemEval gold looks like “picture.n 7 :: dog 3;pet 1;”.")
    counts = []
    for entry in filter(None, map(str.strip, parts["entries"].split(";"))):
        found = _ENTRY.fullmatch(entry)
        if found is None or not 1 <= int(found["votes"]) <= MAX_VOTES:
            raise Refusal(f"“{entry[:80]}” is not a tag followed by a count from 1 to {MAX_VOTES}.")
        counts.append((unquote(found["tag"]), int(found["votes"])))
    return unquote(parts["id"]), counts


def _escaped(text: str, reserved: str) -> str:
    """Percent-encodes the characters that would break a line, because the format has no quoting."""
    return "".join(
        quote(character) if character in reserved or not character.isprintable() else character
        for character in text
    )

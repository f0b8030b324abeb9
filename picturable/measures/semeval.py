"""Best and oot exactly as the official scorer of SemEval-2007 task 10 computes them.

That scorer compares spellings rather than keys, and has quirks that published figures depend on.
This module keeps the quirks, but corrects four bugs that docs/measures.md lists.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from picturable.errors import Refusal
from picturable.measures.best_oot import OOT_GUESSES

SEPARATORS = {"best": "::", "oot": ":::"}

_LINE = re.compile(r"\S+ (?P<id>\S+) (?P<separator>:::?)(?: (?P<rest>.*))?")
# The official scorer uses whatever part of an entry matches, and skips one-character tags.
_ENTRY = re.compile(r"(?P<tag>\w[\w'\s-]+) (?P<votes>[0-9]{1,9})")
_COUNT = re.compile(r"[\w'\s-] ([0-9]{1,9})")
_NON = re.compile(r"^non[\s-]")


class Result(NamedTuple):
    items: int
    attempted: int
    precision: float
    recall: float
    mode_items: int
    mode_attempted: int
    mode_precision: float
    mode_recall: float

    def lines(self, measure: str) -> list[str]:
        precision, recall = ("Mode precision", "Mode recall")
        if measure == "oot":
            precision, recall = ("precision", "recall")
        return [
            f"Total = {self.items}, attempted = {self.attempted}",
            f"precision = {self.precision:.2f}, recall = {self.recall:.2f}",
            f"Total with mode {self.mode_items} attempted {self.mode_attempted}",
            f"{precision} = {self.mode_precision:.2f}, {recall} = {self.mode_recall:.2f}",
        ]


class GoldItem(NamedTuple):
    votes: dict[str, int]
    mode: str | None

    def share(self, guess: str) -> float:
        unhyphenated = {tag.replace("-", " "): n for tag, n in self.votes.items() if "-" in tag}
        return (self.votes | unhyphenated).get(guess, 0) / sum(self.votes.values())


def read_gold(lines: Iterable[str], name: str) -> dict[str, GoldItem]:
    """Reads the items that have at least two entries, or a single entry with several votes."""
    gold = {}
    for item_id, fields in _first_lines(lines, name, "::").items():
        entries = [entry for entry in fields if "pn" not in entry]
        first = _COUNT.search(entries[0]) if entries else None
        if len(entries) > 1 or (first and int(first[1]) > 1):
            matches = filter(None, map(_ENTRY.search, entries))
            votes = [(match["tag"].replace("'", "", 1), int(match["votes"])) for match in matches]
            # The official scorer takes the first entry for the most frequent, even when it is not.
            is_tied = any(count == votes[0][1] for _, count in votes[1:])
            gold[item_id] = GoldItem(dict(votes), votes[0][0] if votes and not is_tied else None)
    return gold


def read_answers(lines: Iterable[str], name: str, measure: str) -> dict[str, list[str]]:
    return {
        item_id: [_NON.sub("non", guess).replace("-", " ").replace("'", "", 1) for guess in guesses]
        for item_id, guesses in _first_lines(lines, name, SEPARATORS[measure]).items()
    }


def score(
    gold: Mapping[str, GoldItem], answers: Mapping[str, Sequence[str]], measure: str
) -> Result:
    credit, attempted, mode_hits, mode_attempted = 0.0, 0, 0, 0
    for item, guesses in _answered(gold, answers):
        counted = guesses[:OOT_GUESSES] if measure == "oot" else guesses
        won = sum(map(item.share, counted))
        credit += won if measure == "oot" else won / len(counted)
        attempted += 1
        if item.mode:
            mode_attempted += 1
            mode_hits += item.mode in (counted if measure == "oot" else counted[:1])
    mode_items = sum(item.mode is not None for item in gold.values())
    return Result(
        len(gold),
        attempted,
        _percent(credit, attempted),
        _percent(credit, len(gold)),
        mode_items,
        mode_attempted,
        _percent(mode_hits, mode_attempted),
        _percent(mode_hits, mode_items),
    )


def lines_with_repeats(gold: Mapping[str, GoldItem], answers: Mapping[str, Sequence[str]]) -> int:
    return sum(len(set(guesses)) < len(guesses) for _, guesses in _answered(gold, answers))


def _answered(
    gold: Mapping[str, GoldItem], answers: Mapping[str, Sequence[str]]
) -> list[tuple[GoldItem, Sequence[str]]]:
    return [
        (gold[item_id], guesses)
        for item_id, guesses in answers.items()
        if guesses and item_id in gold and any(gold[item_id].votes.values())
    ]


def _first_lines(lines: Iterable[str], name: str, separator: str) -> dict[str, list[str]]:
    fields_by_id: dict[str, list[str]] = {}
    for number, line in enumerate(lines, start=1):
        if line.strip():
            parts = _LINE.fullmatch(line.lstrip().rstrip("\r\n"))
            if parts is None or parts["separator"] != separator:
                example = f"bright.a 1 {separator} …"
                raise Refusal(f"{name}, line {number} does not look like “{example}”.")
            rest = (parts["rest"] or "").rstrip(";")
            fields_by_id.setdefault(parts["id"], rest.split(";") if rest.strip() else [])
    return fields_by_id


def _percent(part: float, whole: int) -> float:
    """Returns a percentage to two decimals.

    Halves round up, whereas `round` rounds them to even.
    """
    return math.floor(part / whole * 100 * 100 + 0.5) / 100 if whole else 0.0

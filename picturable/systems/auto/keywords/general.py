"""A general list of everyday keywords, with their names in several languages.

The list, its priors and its translations are model-written. `benchmarks/fit_auto.py` writes the
vectors of its English names, which stand for all languages.
"""

import csv
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from picturable.images.siglip import Vectors
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH

FILE = Path(__file__).with_name("keywords.csv")
VECTORS_FILE = FILE.with_name("vectors.npy")
MIN_LETTERS_OF_A_GERMAN_PART = 4


@dataclass(frozen=True, eq=False)
class Keyword:
    number: int
    prior: int
    """How often people use it as a tag, from 1 to 5."""
    kind: str
    rivals: str
    """The name of the group whose keywords compete for one object, if it is in one."""
    shown_as: str
    """The English words by which it is matched with a picture."""
    broader: tuple[str, ...]
    names: dict[str, str]

    @cached_property
    def ancestors(self) -> dict["Keyword", int]:
        """All broader keywords, each with the number of steps to it."""
        steps: dict[Keyword, int] = {}
        for parent in (_by_english_name()[name] for name in self.broader):
            for ancestor, count in {parent: 0, **parent.ancestors}.items():
                steps[ancestor] = min(count + 1, steps.get(ancestor, count + 1))
        return steps

    def is_rival_of(self, other: "Keyword") -> bool:
        are_related = other is self or other in self.ancestors or self in other.ancestors
        return bool(self.rivals) and self.rivals == other.rivals and not are_related

    def is_under(self, *english_names: str) -> bool:
        return any(keyword.names[ENGLISH] in english_names for keyword in (self, *self.ancestors))


@cache
def keywords() -> list[Keyword]:
    listed = []
    for number, row in enumerate(csv.DictReader(FILE.read_text("utf-8").splitlines())):
        prior, kind, rivals = int(row.pop("prior")), row.pop("kind"), row.pop("rivals")
        shown_as = row.pop("shown_as") or row[ENGLISH]
        broader = tuple(filter(None, row.pop("broader").split(";")))
        listed.append(Keyword(number, prior, kind, rivals, shown_as, broader, row))
    return listed


@cache
def by_key(language: str) -> dict[str, Keyword]:
    """Where two keywords have one name in a language, the commoner counts."""
    named = (keyword for keyword in keywords() if language in keyword.names)
    rarest_first = sorted(named, key=lambda keyword: (keyword.prior, -keyword.number))
    return {Key(language)(keyword.names[language]): keyword for keyword in rarest_first}


@cache
def vectors() -> Vectors:
    levels = np.load(VECTORS_FILE).astype(np.float32)
    return np.asarray(levels / np.linalg.norm(levels, axis=1, keepdims=True))


@cache
def _by_english_name() -> dict[str, Keyword]:
    return {keyword.names[ENGLISH]: keyword for keyword in keywords()}


def german_head(word: str) -> Keyword | None:
    """Returns "Brücke" for "Hängebrücke"."""
    listed, shortest = by_key("de"), MIN_LETTERS_OF_A_GERMAN_PART
    endings = (word[cut:].casefold() for cut in range(shortest, len(word) - shortest + 1))
    return next(filter(None, map(listed.get, endings)), None)


def implied_by(head: Keyword | None) -> dict[Keyword, int]:
    """Returns a specific tag's head and all above it, each with the number of steps to it."""
    if head is None:
        return {}
    return {head: 1} | {keyword: steps + 1 for keyword, steps in head.ancestors.items()}

"""The entries of a gold that is about to be stored. They wait on disk, as they may be many."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, NamedTuple, NotRequired, TypedDict

from django.conf import settings

from corpus.models import Gold
from picturable.measures.votes import Votes
from picturable.text.profiles import Profile


class Voter(TypedDict):
    """Who gave one list of a gold's tags, and where each tag stands in the text."""

    id: str
    """This is the same for all of one person's votes. No export shows it."""
    spans: list[tuple[int | None, int | None]]
    marks: NotRequired[list[str]]
    """For each tag, "shows", "about" or nothing. This is absent if no tag has a mark."""
    raw: NotRequired[list[str]]
    """The tags as the voter gave them. This is absent if freezing changed none."""


def voter_with(name: str, spans: list[tuple[int | None, int | None]], marks: list[str]) -> Voter:
    return Voter(id=name, spans=spans, marks=marks) if any(marks) else Voter(id=name, spans=spans)


class Entry(NamedTuple):
    item: int
    votes: Votes
    voters: list[Voter] | None

    @property
    def marks(self) -> list[list[str]]:
        """Each voter's marks, or nothing if no tag has a mark."""
        marks = [voter.get("marks", []) for voter in self.voters or ()]
        return marks if any(marks) else []

    @property
    def raw_votes(self) -> Votes:
        if not self.voters:
            return self.votes
        return [voter.get("raw", tags) for voter, tags in zip(self.voters, self.votes, strict=True)]


class Contents:
    def __init__(
        self, file: IO[str], entries: Iterable[Entry], origin: Gold.Origin, profile: Profile
    ) -> None:
        self._file, self.origin, self.profile = file, origin, profile
        self.size, self.has_marks, self._has_raw_votes = 0, False, False
        for entry in entries:
            print(json.dumps(entry), file=file)
            self.size += 1
            self.has_marks |= bool(entry.marks)
            self._has_raw_votes |= any("raw" in voter for voter in entry.voters or ())
        self.digest = self._digest()

    def __iter__(self) -> Iterator[Entry]:
        self._file.seek(0)
        return (Entry(*json.loads(line)) for line in self._file)

    def _digest(self) -> str:
        """The SHA-256 of the JSON list [origin, profile, [[item, votes], …], [item, marks], …].

        If any raw votes differ, each item's come last.
        """
        digest = hashlib.sha256(f'["{self.origin}", "{self.profile}", ['.encode())
        for place, entry in enumerate(self):
            digest.update(f"{', ' if place else ''}{json.dumps(entry[:2])}".encode())
        digest.update(b"]")
        for entry in self if self.has_marks else ():
            if entry.marks:
                digest.update(f", {json.dumps([entry.item, entry.marks])}".encode())
        for entry in self if self._has_raw_votes else ():
            digest.update(f", {json.dumps(entry.raw_votes)}".encode())
        digest.update(b"]")
        return digest.hexdigest()


@contextmanager
def contents_of(
    entries: Iterable[Entry], origin: Gold.Origin, profile: Profile
) -> Iterator[Contents]:
    """Takes entries in the order of their items' ids."""
    with TemporaryFile("w+", dir=settings.HOME) as file:
        yield Contents(file, entries, origin, profile)

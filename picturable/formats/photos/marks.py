"""The record, in the XMP itself, of the keywords that Picturable added to a file."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from picturable.formats.photos.keywords import Keyword, folded, parsed, spelt
from picturable.formats.photos.xmp import LIGHTROOM_PATHS, Packet, Property

VERSION = Property("picturable", "RecordVersion")
ADDED = Property("picturable", "AddedKeywords", "Bag")
# Each list that Picturable made as a copy of the owner's keywords, with the digest of the copy.
COPIED = Property("picturable", "CopiedLists", "Bag")
# The broader terms of the added keywords that the owner already had as keywords.
OWNERS_TERMS = Property("picturable", "OwnersBroaderTerms", "Bag")
# The people and places that Picturable also put into IPTC's own fields, each after its field.
FILLED = Property("picturable", "FilledFields", "Bag")
RECORD = (VERSION, ADDED, COPIED, OWNERS_TERMS, FILLED)

PERSON = Property("Iptc4xmpExt", "PersonInImage", "Bag")
CITY, REGION, COUNTRY = (Property("photoshop", name) for name in ("City", "State", "Country"))
NAME_FIELDS = {field.name: field for field in (PERSON, CITY, REGION, COUNTRY)}


class State(StrEnum):
    UNCHECKED = "unchecked"
    CHECKED = "checked"
    UNKNOWN = "unknown"
    """The keyword was written before there were marks, so a person may have checked it."""
    DELETED = "deleted"


class Mark(NamedTuple):
    keyword: Keyword
    system: str
    """A keyword that a person typed has no system."""
    state: State = State.UNCHECKED
    field: Property | None = None
    """One of `NAME_FIELDS`, if the keyword stands there too."""

    @property
    def is_typed(self) -> bool:
        return self.state == State.CHECKED and not self.system

    @property
    def name(self) -> str:
        return self.keyword[-1]

    @property
    def folded_name(self) -> str:
        return folded(self.name)


def marks_in(packet: Packet) -> list[Mark]:
    """A mark is spelt "unchecked|auto|Birds|heron". One that cannot be read claims no keyword."""
    filled = (entry.partition("|") for entry in packet.values(FILLED))
    marks, fields = [], {folded(name): NAME_FIELDS.get(field) for field, _, name in filled}
    for entry in packet.values(ADDED):
        state, system, path = [*entry.split("|", 2), "", ""][:3]
        if state in list(State) and path:
            keyword = parsed(path, LIGHTROOM_PATHS)
            marks.append(Mark(keyword, system, State(state), fields.get(folded(keyword[-1]))))
    return marks


def entries_for(marks: Iterable[Mark]) -> list[str]:
    return [spelt((mark.state, mark.system, *mark.keyword), LIGHTROOM_PATHS) for mark in marks]


def filled_by(marks: Iterable[Mark]) -> list[tuple[Property, str]]:
    return [(mark.field, mark.name) for mark in marks if mark.field]


def checked_names(marks: Iterable[Mark]) -> set[str]:
    return {mark.folded_name for mark in marks if mark.state == State.CHECKED}


def live(marks: Iterable[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.state != State.DELETED]


def unchecked(marks: Iterable[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.state == State.UNCHECKED]

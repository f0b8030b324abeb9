"""Telling a file's keywords apart into the owner's and Picturable's, after other programs' edits.

A program reads only the first of the three lists that it finds, and edits only those that it
knows. So a list that Picturable makes also gets a copy of the owner's keywords, which it would
otherwise hide. That copy follows the other lists until a program edits it.
"""

import hashlib
from collections.abc import Iterable, Sequence, Set

from picturable.formats.photos.keywords import (
    FURTHER_LISTS,
    LISTS,
    SEPARATORS,
    Keyword,
    folded,
    folded_path,
    joined,
    parsed,
)
from picturable.formats.photos.marks import (
    COPIED,
    OWNERS_TERMS,
    VERSION,
    Mark,
    State,
    live,
    marks_in,
    unchecked,
)
from picturable.formats.photos.xmp import DIGIKAM_PATHS, LIGHTROOM_PATHS, SUBJECT, Packet, Property


class Claim:
    """The entries that some marks account for."""

    def __init__(self, marks: Iterable[Mark], owners_terms: Set[str] = frozenset()) -> None:
        paths = [folded_path(mark.keyword) for mark in live(marks)]
        # A program that knows no hierarchy keeps only the end of a path.
        self._paths = {*paths, *(path[-1:] for path in paths)}
        # Lightroom and darktable add the broader terms to the flat keywords.
        self.broader_terms = {term for path in paths for term in path[:-1]}
        self._names = {path[-1] for path in paths} | (self.broader_terms - owners_terms)

    def covers(self, listed: Property, entry: str) -> bool:
        if not self._paths:
            return False
        spelt_as = FURTHER_LISTS.get(listed, listed)
        if spelt_as == SUBJECT:
            return folded(entry) in self._names
        return folded_path(parsed(entry, spelt_as)) in self._paths


class Ownership:
    def __init__(
        self,
        packet: Packet,
        others: Sequence[str],
        hidden: "Ownership | None",
        source: "Ownership | None",
    ) -> None:
        """`others` are a picture's keywords outside its XMP.

        A sidecar stands in front of the `hidden` file's keywords, and photo software may have
        filled it from those of `source`.
        """
        self.entries = {listed: packet.values(listed) for listed in (*LISTS, *FURTHER_LISTS)}
        flat_in_paths = (entry for entry in self.entries[LIGHTROOM_PATHS] if "|" not in entry)
        ours = {term for mark in live(marks_in(packet)) for term in mark.keyword}
        self._others, self._flat = others, {*self.entries[SUBJECT], *flat_in_paths, *others} - ours
        self._names = {
            listed: {folded(self._parsed(entry, listed)[-1]) for entry in self.entries[listed]}
            for listed in LISTS
        }
        self.listed_names = set[str]().union(*self._names.values())
        # A write that leaves any keyword leaves it in all three lists.
        self.was_filled = bool(ours)

        recorded = marks_in(packet) if packet.values(VERSION) else self._inherited(packet, source)
        adopted = self._adopted(recorded)
        recorded = [
            mark
            for mark in recorded
            if mark.state == State.DELETED or mark.folded_name not in adopted
        ]
        self.claim = Claim(recorded, adopted | set(map(folded, packet.values(OWNERS_TERMS))))
        self.marks = [
            mark._replace(state=State.DELETED) if self._is_deleted(mark) else mark
            for mark in recorded
        ]
        self.copies, self.owners = self._copies_and_owners(packet.values(COPIED), hidden)

    @property
    def people_chose(self) -> list[Keyword]:
        """The owner's keywords, and those of Picturable's that a person has checked."""
        return [*self.owners, *(one.keyword for one in self.marks if one.state == State.CHECKED)]

    def owners_entries(self, listed: Property) -> list[str]:
        return [entry for entry in self.entries[listed] if not self.claim.covers(listed, entry)]

    def owners_terms(self) -> set[str]:
        """Returns every name that some program shows among the owner's keywords."""
        in_lists = (
            parsed(entry, FURTHER_LISTS[listed])
            for listed in FURTHER_LISTS
            for entry in self.owners_entries(listed)
        )
        terms = {term for keyword in (*self.owners, *in_lists) for term in keyword}
        # Some programs read the flat "Birds/heron" as a path.
        return terms.union(*(parsed(term, listed) for term in terms for listed in SEPARATORS))

    def _inherited(self, packet: Packet, source: "Ownership | None") -> list[Mark]:
        """Photo software fills a new sidecar with the picture's keywords, but not its marks."""
        if source is None:
            return []
        names = {
            folded(one[-1]) for one in (*source.owners, *(one.keyword for one in source.marks))
        }
        is_filled = packet.properties("darktable") or names & self.listed_names
        return unchecked(source.marks) if is_filled else []

    def _adopted(self, recorded: Sequence[Mark]) -> set[str]:
        """Returns names that the owner has put where neither Picturable nor a program would."""
        claim = Claim(recorded)
        in_own_paths = {
            folded(term)
            for listed in SEPARATORS
            for entry in self.entries[listed]
            if not claim.covers(listed, entry)
            for term in self._parsed(entry, listed)
        }
        if not self.was_filled:
            return in_own_paths
        in_paths = self._names[LIGHTROOM_PATHS] | self._names[DIGIKAM_PATHS] | claim.broader_terms
        typed_again = self._names[SUBJECT] - in_paths
        # A program that repeats the keywords in IPTC or EXIF repeats all of them.
        ours = {mark.folded_name for mark in unchecked(recorded)} & self._names[SUBJECT]
        outside = set(map(folded, self._others))
        return in_own_paths | typed_again | (set() if ours <= outside else ours & outside)

    def _is_deleted(self, mark: Mark) -> bool:
        """Lightroom and darktable leave digiKam's list as it was, and Immich edits no other."""
        is_in = {listed: mark.folded_name in self._names[listed] for listed in LISTS}
        if not self.was_filled:
            return not any(is_in.values())
        if mark.folded_name in self.claim.broader_terms and not is_in[LIGHTROOM_PATHS]:
            return True
        # A list that is gone may have been stripped, which must not cost a person's work.
        is_excused = mark.state != State.UNCHECKED and not self.entries[DIGIKAM_PATHS]
        return not (is_in[SUBJECT] and (is_in[DIGIKAM_PATHS] or is_excused))

    def _copies_and_owners(
        self, recorded: list[str], hidden: "Ownership | None"
    ) -> tuple[set[Property], list[Keyword]]:
        """Returns the lists that are still only copies, and the owner's keywords."""
        copies = {one for one in LISTS if copy_record(one, self.owners_entries(one)) in recorded}
        has_no_lists = not (self.listed_names or self.was_filled)
        if hidden and (has_no_lists or len(copies) == len(LISTS)):
            owners = hidden.people_chose
        else:
            owners = self._owners_in(one for one in LISTS if one not in copies)
        # The copy may be the last that is left, as when a program has stripped the IPTC.
        if SUBJECT in copies and self.owners_entries(SUBJECT) and not owners:
            return set(), self._owners_in(LISTS)
        return copies, owners

    def _owners_in(self, lists: Iterable[Property]) -> list[Keyword]:
        keywords = {
            listed: [self._parsed(entry, listed) for entry in self.owners_entries(listed)]
            for listed in lists
        }
        others = [(name,) for name in self._others if not self.claim.covers(SUBJECT, name)]
        paths = [path for listed in SEPARATORS for path in keywords.get(listed, ())]
        return joined(paths, [*keywords.get(SUBJECT, ()), *others])

    def _parsed(self, entry: str, listed: Property) -> Keyword:
        """An entry that is also a flat keyword is a copy of that, and not a path."""
        return (entry,) if entry in self._flat else parsed(entry, listed)


def copy_record(listed: Property, entries: Iterable[str]) -> str:
    digest = hashlib.sha256("\n".join(sorted(set(map(folded, entries)))).encode()).hexdigest()
    return f"{listed.name}|{digest[:16]}"

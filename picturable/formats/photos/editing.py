"""Telling a file's keywords apart into the owner's and Picturable's, and changing only the latter.

A program reads only the first of the three lists that it finds, and edits only those that it
knows. So a list that Picturable makes also gets a copy of the owner's keywords, which it would
otherwise hide. That copy follows the other lists until a program edits it.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial

from picturable.errors import Refusal
from picturable.formats.knowledge.vocabularies import MAX_TERM_LENGTH
from picturable.formats.photos.keywords import (
    CATEGORIES,
    FURTHER_LISTS,
    LISTS,
    SEPARATORS,
    Keyword,
    categories_in,
    cleaned,
    copied,
    folded,
    folded_path,
    joined,
    parsed,
    spelt,
)
from picturable.formats.photos.marks import (
    ADDED,
    COPIED,
    OWNERS_TERMS,
    VERSION,
    Mark,
    State,
    entries_for,
    live,
    marks_in,
    unchecked,
)
from picturable.formats.photos.xmp import DIGIKAM_PATHS, LIGHTROOM_PATHS, SUBJECT, Packet, Property

KeyFunction = Callable[[str], str]


class _Claim:
    """The entries that some marks account for."""

    def __init__(self, marks: Sequence[Mark], owners_terms: set[str]) -> None:
        paths = [folded_path(mark.keyword) for mark in marks]
        # A program that knows no hierarchy keeps only the end of a path.
        self.paths = {path[start:] for path in paths for start in range(len(path))}
        # Lightroom and darktable add the broader terms to the flat keywords.
        self.broader_terms = {term for path in paths for term in path[:-1]}
        self._names = {path[-1] for path in paths} | (self.broader_terms - owners_terms)

    def covers(self, listed: Property, entry: str) -> bool:
        if listed == SUBJECT:
            return folded(entry) in self._names
        return folded_path(parsed(entry, listed)) in self.paths


class KeywordEditor:
    def __init__(
        self,
        packet: Packet,
        others: Sequence[str] = (),
        *,
        hides: "KeywordEditor | None" = None,
        source: "KeywordEditor | None" = None,
    ) -> None:
        """Reads the keywords of a packet, which `write` changes.

        `others` are a picture's keywords outside its XMP. A sidecar `hides` another file's
        keywords, and photo software may have filled it from those of `source`.
        """
        self.packet, self._others, self._source = packet, others, source
        self._entries = {listed: packet.values(listed) for listed in LISTS}
        self._flat = {*self._entries[SUBJECT], *others}
        self._has_all_lists = bool(live(marks_in(packet)))
        recorded = marks_in(packet) if packet.values(VERSION) else self._inherited_marks()
        in_owners_paths = self._terms_of_paths_outside(_Claim(live(recorded), set()))
        # Whoever moves a keyword into their own hierarchy has made it theirs.
        recorded = [
            mark
            for mark in recorded
            if mark.state == State.DELETED or mark.folded_name not in in_owners_paths
        ]
        self._owners_terms = in_owners_paths | set(map(folded, packet.values(OWNERS_TERMS)))
        self._claim = _Claim(live(recorded), self._owners_terms)
        self.marks = [
            mark._replace(state=State.DELETED) if self._is_deleted(mark) else mark
            for mark in recorded
        ]
        self._copies, self.owners = self._copies_and_owners(hides)

    @property
    def people_chose(self) -> list[Keyword]:
        """The owner's keywords, and those of Picturable's that a person has checked."""
        return [*self.owners, *(one.keyword for one in self.marks if one.state == State.CHECKED)]

    def write(
        self, wanted: Iterable[Mark], key: KeyFunction = folded, barred: Iterable[str] = ()
    ) -> None:
        """Replaces the unchecked keywords. An editor writes once.

        A keyword is left out if it has the key of one that is the owner's, deleted or `barred`.
        """
        not_to_list = {
            folded_path(mark.keyword) for mark in self.marks if mark.state != State.UNCHECKED
        }
        self.marks = self._next_marks(wanted, key, barred)
        present = live(self.marks)
        self._remove_given_up()
        copies = []
        for listed in LISTS:
            if listed in self._copies or not (self._entries[listed] or self._has_all_lists):
                copy = copied(self.owners, listed) if present else []
                self._replace_copy(listed, copy)
                copies += [_copy_record(listed, copy)] if present else []
            # A checked keyword that has left one list is not put back, as that may be a deletion.
            self._add(
                listed, [one for one in present if folded_path(one.keyword) not in not_to_list]
            )
        self._record(copies)

    def given_up(self, entries: Iterable[str]) -> list[str]:
        """Returns the flat keywords that were Picturable's before `write`, and are not now."""
        claim = _Claim(live(self.marks), set())
        return [entry for entry in entries if self._is_given_up(claim, SUBJECT, entry)]

    def take_in_others(self) -> None:
        """Moves the keywords from outside the XMP into it, for a sidecar that must stand alone."""
        listed_names = set().union(*self._names.values())
        unlisted = [one for one in self.owners if folded(one[-1]) not in listed_names]
        if SUBJECT in self._copies or not self._entries[SUBJECT]:
            self._replace_copy(SUBJECT, copied(self.owners, SUBJECT))
        else:
            self.packet.add(SUBJECT, copied(unlisted, SUBJECT))
        for listed in SEPARATORS:
            if self._entries[listed] and listed not in self._copies:
                self.packet.add(listed, copied(unlisted, listed))
        self.packet.discard(COPIED, lambda entry: entry.startswith(f"{SUBJECT.name}|"))

    def _next_marks(
        self, wanted: Iterable[Mark], key: KeyFunction, barred: Iterable[str]
    ) -> list[Mark]:
        @cache
        def key_of(name: str) -> str:
            return (len(name) <= MAX_TERM_LENGTH and key(name)) or folded(name)

        deleted = (mark.name for mark in self.marks if mark.state == State.DELETED)
        owners = (part for keyword in self.owners for part in keyword)
        taken = set(map(key_of, (*owners, *deleted, *barred)))
        offered: dict[str, Mark] = {}
        for mark in live(wanted):
            keyword = cleaned(mark.keyword)
            if mark.state == State.UNCHECKED and any(len(one) > MAX_TERM_LENGTH for one in keyword):
                raise Refusal(f"One of its keywords is over {MAX_TERM_LENGTH} characters long.")
            if keyword and key_of(keyword[-1]) not in taken:
                offered.setdefault(key_of(keyword[-1]), mark._replace(keyword=keyword))
        marks = []
        for mark in self.marks:
            successor = offered.get(key_of(mark.name))
            if mark.state in (State.CHECKED, State.DELETED):
                marks.append(mark)
                offered.pop(key_of(mark.name), None)
            elif successor and folded_path(successor.keyword) == folded_path(mark.keyword):
                marks.append(offered.pop(key_of(mark.name)))
            elif mark.state == State.UNKNOWN and not successor and key_of(mark.name) not in taken:
                marks.append(mark)
        return [*marks, *offered.values()]

    def _remove_given_up(self) -> None:
        claim = _Claim(live(self.marks), set())
        for listed in (*LISTS, *FURTHER_LISTS):
            spelt_as = FURTHER_LISTS.get(listed, listed)
            self.packet.discard(listed, partial(self._is_given_up, claim, spelt_as))
        if (categories := categories_in(self.packet)) and self.given_up(categories) == categories:
            self.packet.remove(CATEGORIES)

    def _add(self, listed: Property, marks: Sequence[Mark]) -> None:
        ours = filter(partial(self._claim.covers, listed), self.packet.values(listed))
        names = {folded(parsed(entry, listed)[-1]) for entry in ours}
        lacking = (mark for mark in marks if mark.folded_name not in names)
        self.packet.add(listed, [spelt(mark.keyword, listed) for mark in lacking])

    def _record(self, copies: Sequence[str]) -> None:
        # With no record, a sidecar's own keywords would later be taken for those of its source.
        if not (self.marks or (self._source and unchecked(self._source.marks))):
            self.packet.remove(*self.packet.properties("picturable"))
            return
        flat = [*self._owners_entries(SUBJECT), *(keyword[-1] for keyword in self.owners)]
        broader_terms = _Claim(live(self.marks), set()).broader_terms
        self.packet.set(VERSION, ["1"])
        self.packet.set(ADDED, entries_for(self.marks))
        self.packet.set(COPIED, copies)
        self.packet.set(OWNERS_TERMS, sorted(broader_terms.intersection(map(folded, flat))))

    def _is_given_up(self, claim: _Claim, listed: Property, entry: str) -> bool:
        return self._claim.covers(listed, entry) and not claim.covers(listed, entry)

    def _replace_copy(self, listed: Property, copy: list[str]) -> None:
        earlier = set(self._owners_entries(listed))
        self.packet.discard(listed, earlier.difference(copy).__contains__)
        self.packet.add(listed, [entry for entry in copy if entry not in earlier])

    def _inherited_marks(self) -> list[Mark]:
        """darktable fills a new sidecar with the picture's keywords, but not with its marks."""
        marks = unchecked(self._source.marks) if self._source else []
        names = set().union(*self._names.values())
        return marks if any(mark.folded_name in names for mark in marks) else []

    def _is_deleted(self, mark: Mark) -> bool:
        """Lightroom and darktable leave digiKam's list as it was, and Immich edits no other."""
        is_in = {listed: mark.folded_name in self._names[listed] for listed in LISTS}
        if mark.state != State.UNCHECKED or not self._has_all_lists:
            return not any(is_in.values())
        is_only_broader = (
            mark.folded_name in self._claim.broader_terms and not is_in[LIGHTROOM_PATHS]
        )
        return is_only_broader or not (is_in[SUBJECT] and is_in[DIGIKAM_PATHS])

    def _copies_and_owners(
        self, hidden: "KeywordEditor | None"
    ) -> tuple[set[Property], list[Keyword]]:
        """Returns the lists that are still only copies, and the owner's keywords."""
        recorded = self.packet.values(COPIED)
        copies = {one for one in LISTS if _copy_record(one, self._owners_entries(one)) in recorded}
        has_no_lists = not any(self._entries.values()) and not self._has_all_lists
        if hidden and (has_no_lists or len(copies) == len(LISTS)):
            owners = hidden.people_chose
        else:
            owners = self._owners_in(one for one in LISTS if one not in copies)
        # The copy may be the last that is left, as when a program has stripped the IPTC.
        names = {folded(keyword[-1]) for keyword in owners}
        if SUBJECT in copies and not names.issuperset(map(folded, self._owners_entries(SUBJECT))):
            return set(), self._owners_in(LISTS)
        return copies, owners

    def _owners_in(self, lists: Iterable[Property]) -> list[Keyword]:
        keywords = {
            listed: [parsed(entry, listed, self._flat) for entry in self._owners_entries(listed)]
            for listed in lists
        }
        others = [(name,) for name in self._others if not self._claim.covers(SUBJECT, name)]
        paths = [path for listed in SEPARATORS for path in keywords.get(listed, ())]
        return joined(paths, [*keywords.get(SUBJECT, ()), *others])

    def _owners_entries(self, listed: Property) -> list[str]:
        return [entry for entry in self._entries[listed] if not self._claim.covers(listed, entry)]

    def _terms_of_paths_outside(self, claim: _Claim) -> set[str]:
        return {
            folded(part)
            for listed in SEPARATORS
            for entry in self._entries[listed]
            if not claim.covers(listed, entry)
            for part in parsed(entry, listed, self._flat)
        }

    @cached_property
    def _names(self) -> dict[Property, set[str]]:
        return {
            listed: {folded(parsed(entry, listed, self._flat)[-1]) for entry in entries}
            for listed, entries in self._entries.items()
        }


def _copy_record(listed: Property, entries: Iterable[str]) -> str:
    digest = hashlib.sha256("\n".join(sorted(set(map(folded, entries)))).encode()).hexdigest()
    return f"{listed.name}|{digest[:16]}"

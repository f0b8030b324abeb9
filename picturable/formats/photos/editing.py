"""Changing Picturable's keywords in one packet of XMP, and leaving the owner's as they are."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from picturable.errors import Refusal
from picturable.formats.knowledge.vocabularies import MAX_TERM_LENGTH
from picturable.formats.photos.keywords import (
    CATEGORIES,
    FURTHER_LISTS,
    LISTS,
    SEPARATORS,
    categories_in,
    cleaned,
    copied,
    folded,
    folded_path,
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
    unchecked,
)
from picturable.formats.photos.ownership import Claim, Ownership, copy_record
from picturable.formats.photos.xmp import SUBJECT, Packet, Property

KeyFunction = Callable[[str], str]


class KeywordEditor:
    """An editor makes one change to its packet. `Ownership` explains the arguments."""

    def __init__(
        self,
        packet: Packet,
        others: Sequence[str] = (),
        *,
        hidden: "KeywordEditor | None" = None,
        source: "KeywordEditor | None" = None,
    ) -> None:
        self.packet, self._source = packet, source
        self.before: Ownership = Ownership(
            packet, others, hidden.before if hidden else None, source.before if source else None
        )
        self.marks = self.before.marks

    def write(
        self, wanted: Iterable[Mark], key: KeyFunction = folded, barred: Iterable[str] = ()
    ) -> None:
        """Replaces the unchecked keywords.

        A keyword is left out if it has the key of one that is the owner's, deleted or `barred`.
        """
        before, self.marks = self.before, self._next_marks(wanted, key, barred)
        present, copies = live(self.marks), []
        self._remove_given_up()
        for listed in LISTS:
            if listed in before.copies or not (before.entries[listed] or before.was_filled):
                copy = copied(before.owners, listed) if present else []
                self._replace_copy(listed, copy)
                copies += [copy_record(listed, copy)] if present else []
            self._add(listed, present)
        self._record(copies)

    def take_in_others(self) -> None:
        """Moves the keywords from outside the XMP into it, for a sidecar that must stand alone."""
        before = self.before
        unlisted = [one for one in before.owners if folded(one[-1]) not in before.listed_names]
        if SUBJECT in before.copies or not before.entries[SUBJECT]:
            self._replace_copy(SUBJECT, copied(before.owners, SUBJECT))
        else:
            self.packet.add(SUBJECT, copied(unlisted, SUBJECT))
        for listed in SEPARATORS:
            if before.entries[listed] and listed not in before.copies:
                self.packet.add(listed, copied(unlisted, listed))
        self.packet.discard(COPIED, lambda entry: entry.startswith(f"{SUBJECT.name}|"))

    def repeats_among(self, others: Iterable[str]) -> list[str]:
        """Returns the keywords outside the XMP that only repeat unchecked ones of Picturable's."""
        checked = Claim(mark for mark in self.marks if mark.state != State.UNCHECKED)
        return [name for name in others if self._is_given_up(checked, SUBJECT, name)]

    def _next_marks(
        self, wanted: Iterable[Mark], key: KeyFunction, barred: Iterable[str]
    ) -> list[Mark]:
        @cache
        def key_of(name: str) -> str:
            return (len(name) <= MAX_TERM_LENGTH and key(name)) or folded(name)

        deleted = (mark.name for mark in self.marks if mark.state == State.DELETED)
        taken = set(map(key_of, (*self.before.owners_terms(), *deleted, *barred)))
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
        kept = Claim(self.marks)
        for listed in (*LISTS, *FURTHER_LISTS):
            self.packet.discard(listed, partial(self._is_given_up, kept, listed))
        categories = categories_in(self.packet)
        if categories and all(self._is_given_up(kept, SUBJECT, name) for name in categories):
            self.packet.remove(CATEGORIES)

    def _is_given_up(self, kept: Claim, listed: Property, entry: str) -> bool:
        return self.before.claim.covers(listed, entry) and not kept.covers(listed, entry)

    def _replace_copy(self, listed: Property, copy: list[str]) -> None:
        earlier = set(self.before.owners_entries(listed))
        self.packet.discard(listed, earlier.difference(copy).__contains__)
        self.packet.add(listed, [entry for entry in copy if entry not in earlier])

    def _add(self, listed: Property, marks: Sequence[Mark]) -> None:
        ours = filter(partial(self.before.claim.covers, listed), self.packet.values(listed))
        names = {folded(parsed(entry, listed)[-1]) for entry in ours}
        # A checked keyword that has left a list is not put back, as that may be a deletion.
        names |= {mark.folded_name for mark in self.before.marks if mark.state == State.CHECKED}
        lacking = (mark for mark in marks if mark.folded_name not in names)
        self.packet.add(listed, [spelt(mark.keyword, listed) for mark in lacking])

    def _record(self, copies: Sequence[str]) -> None:
        # With no record, a sidecar's own keywords would later be taken for those of its source.
        if not (self.marks or (self._source and unchecked(self._source.marks))):
            self.packet.remove(*self.packet.properties("picturable"))
            return
        flat = [*self.before.owners_entries(SUBJECT), *(one[-1] for one in self.before.owners)]
        broader_terms = Claim(self.marks).broader_terms
        self.packet.set(VERSION, ["1"])
        self.packet.set(ADDED, entries_for(self.marks))
        self.packet.set(COPIED, copies)
        self.packet.set(OWNERS_TERMS, sorted(broader_terms.intersection(map(folded, flat))))

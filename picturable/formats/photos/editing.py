"""Changing Picturable's keywords in one packet of XMP, and leaving the owner's as they are."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from picturable.errors import Refusal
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
    parsed,
    spelt,
)
from picturable.formats.photos.marks import (
    ADDED,
    COPIED,
    FILLED,
    NAME_FIELDS,
    OWNERS_TERMS,
    PERSON,
    VERSION,
    Mark,
    State,
    checked_names,
    entries_for,
    filled_by,
    live,
    unchecked,
)
from picturable.formats.photos.ownership import Claim, Ownership, copy_record
from picturable.formats.photos.xmp import SUBJECT, Packet, Property
from picturable.text.indexes.vocabulary import MAX_TERM_LENGTH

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
        shown: Packet | None = None,
    ) -> None:
        """`shown` is the packet with what a picture says outside its XMP."""
        self.packet, self._source = packet, source
        self.before: Ownership = Ownership(
            packet, others, hidden.before if hidden else None, source.before if source else None
        )
        self.marks = self.before.marks
        stated = {
            (field, name)
            for field in NAME_FIELDS.values()
            for name in (shown or packet).values(field)
        }
        beneath = (hidden.owners_names, filled_by(hidden.marks)) if hidden else (set(), [])
        self.owners_names: set[tuple[Property, str]] = (stated | beneath[0]).difference(
            filled_by(self.marks), beneath[1]
        )
        """What the owner has in the fields for people and places."""

    def write(
        self,
        wanted: Iterable[Mark],
        key: KeyFunction = folded,
        barred: Iterable[str] = (),
        *,
        are_all: bool = False,
    ) -> None:
        """Replaces the unchecked keywords.

        A keyword is left out if it has the key of one that is the owner's, deleted or `barred`.
        `are_all` is for a caller that knows of every check and deletion. Its marks also replace the
        checked keywords, and a checked one overrules a deletion.
        """
        before = self.before
        self.marks = self._next_marks(list(wanted), key, barred, are_all=are_all)
        self._fill_name_fields()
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
        self, wanted: Sequence[Mark], key: KeyFunction, barred: Iterable[str], *, are_all: bool
    ) -> list[Mark]:
        @cache
        def key_of(name: str) -> str:
            return (len(name) <= MAX_TERM_LENGTH and key(name)) or folded(name)

        put_back = checked_names(wanted) if are_all else set()
        settled = {
            mark
            for mark in self.marks
            if (mark.state == State.DELETED and mark.folded_name not in put_back)
            or (mark.state == State.CHECKED and not are_all)
        }
        taken = [*self.before.owners_terms(), *(mark.name for mark in settled), *barred]
        names, keys = set(map(folded, taken)), set(map(key_of, taken))
        offered: dict[Keyword, Mark] = {}
        for mark in (mark._replace(keyword=cleaned(mark.keyword)) for mark in live(wanted)):
            if mark.state == State.UNCHECKED and any(
                len(one) > MAX_TERM_LENGTH for one in mark.keyword
            ):
                raise Refusal(f"One of its keywords is over {MAX_TERM_LENGTH} characters long.")
            # Whoever types "glasses" beside "glass" means another thing.
            if mark.keyword and (
                mark.folded_name not in names if mark.is_typed else key_of(mark.name) not in keys
            ):
                offered[folded_path(mark.keyword)] = self._beside_owners_names(mark)
                names.add(mark.folded_name)
                keys.add(key_of(mark.name))
        marks = []
        for mark in self.marks:
            if mark in settled:
                marks.append(mark._replace(field=None) if mark.state == State.DELETED else mark)
            elif successor := offered.pop(folded_path(mark.keyword), None):
                marks.append(successor)
            elif mark.state == State.UNKNOWN and key_of(mark.name) not in keys:
                marks.append(mark)
        return [*marks, *offered.values()]

    def _beside_owners_names(self, mark: Mark) -> Mark:
        """A picture has several people, but only one city."""
        is_taken = any(
            field == mark.field and (field != PERSON or folded(name) == mark.folded_name)
            for field, name in self.owners_names
        )
        return mark._replace(field=None) if is_taken else mark

    def _fill_name_fields(self) -> None:
        """A name that the owner has taken out of its field is not put back."""
        earlier, present = filled_by(self.before.marks), filled_by(self.marks)
        for field, name in earlier:
            if (field, name) not in present:
                self.packet.discard(field, name.__eq__)
        for field, name in present:
            if (field, name) not in earlier and name not in self.packet.values(field):
                (self.packet.add if field.container else self.packet.set)(field, [name])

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
        paths = {folded_path(mark.keyword) for mark in marks}
        names |= checked_names(
            one for one in self.before.marks if folded_path(one.keyword) in paths
        )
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
        self.packet.set(FILLED, [f"{field.name}|{name}" for field, name in filled_by(self.marks)])
        self.packet.set(OWNERS_TERMS, sorted(broader_terms.intersection(map(folded, flat))))

"""The three properties in which photo software keeps keywords, and adding keywords to them."""

import unicodedata
from collections.abc import Iterable, Sequence

from picturable.formats.photos.xmp import (
    DIGIKAM_PATHS,
    LIGHTROOM_PATHS,
    NOT_IN_XML,
    SUBJECT,
    Packet,
    Property,
)

Keyword = tuple[str, ...]
"""A keyword after its broader terms, if it has any: ("Animals", "Birds", "Herons")."""

SEPARATORS = {LIGHTROOM_PATHS: "|", DIGIKAM_PATHS: "/"}
# A separator cannot be escaped, so inside a keyword it gives way to a character that looks like it.
LOOK_ALIKES = {"|": "\N{BROKEN BAR}", "/": "\N{DIVISION SLASH}"}


def keywords_in(packet: Packet, others: Sequence[str] = ()) -> list[Keyword]:
    """`others` are the keywords that the file has outside its XMP."""
    paths = [keyword for listed in SEPARATORS for keyword in _entries(packet, listed)]
    # Lightroom also lists a keyword's broader terms as keywords of their own.
    known = {_folded(part) for path in paths for part in path}
    flat = [(name,) for name in (*packet.values(SUBJECT), *others) if _folded(name) not in known]
    return _absent([*paths, *flat], [])


def additions(
    packet: Packet, keywords: Sequence[Keyword], others: Sequence[str] = ()
) -> dict[Property, list[str]]:
    """Returns the entries that each property lacks.

    A program reads only the first of the properties that it finds. So a new property also gets the
    file's earlier keywords, which it would otherwise hide.
    """
    cleaned = (tuple(filter(None, map(_one_line, keyword))) for keyword in keywords)
    new, lacking = list(filter(None, cleaned)), {}
    for listed in (SUBJECT, *SEPARATORS) if new else ():
        present = _entries(packet, listed)
        wanted = new if present else [*keywords_in(packet, others), *new]
        if listed is SUBJECT:
            wanted = [keyword[-1:] for keyword in wanted]
        if absent := _absent(wanted, present):
            lacking[listed] = [_written(keyword, listed) for keyword in absent]
    return lacking


def merge(packet: Packet, keywords: Sequence[Keyword], others: Sequence[str] = ()) -> bool:
    """Adds the keywords to the packet, and returns whether that changed it."""
    lacking = additions(packet, keywords, others)
    for listed, entries in lacking.items():
        packet.add(listed, entries)
    return bool(lacking)


def _entries(packet: Packet, listed: Property) -> list[Keyword]:
    separator = SEPARATORS.get(listed)
    if separator is None:
        return [(value,) for value in packet.values(listed)]
    return [
        tuple(part.replace(LOOK_ALIKES[separator], separator) for part in value.split(separator))
        for value in packet.values(listed)
    ]


def _written(keyword: Keyword, listed: Property) -> str:
    separator = SEPARATORS.get(listed)
    if separator is None:
        return _one_line(keyword[-1])
    return separator.join(
        _one_line(part).replace(separator, LOOK_ALIKES[separator]) for part in keyword
    )


def _absent(wanted: Iterable[Keyword], present: Iterable[Keyword]) -> list[Keyword]:
    """A keyword is present if an entry ends with it, as "Places|Berlin" ends with "Berlin"."""
    endings = {ending for keyword in present for ending in _endings(keyword)}
    absent = []
    for keyword in wanted:
        if _endings(keyword)[0] not in endings:
            absent.append(keyword)
            endings.update(_endings(keyword))
    return absent


def _endings(keyword: Keyword) -> list[Keyword]:
    return [tuple(map(_folded, keyword[start:])) for start in range(len(keyword))]


def _folded(name: str) -> str:
    plain = _one_line(name).translate(str.maketrans(LOOK_ALIKES))
    return unicodedata.normalize("NFC", plain).casefold()


def _one_line(name: str) -> str:
    return " ".join(NOT_IN_XML.sub(" ", name).split())

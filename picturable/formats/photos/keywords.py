"""The three lists in which photo software keeps keywords, and how each spells a hierarchy."""

import html
import re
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
LISTS = (SUBJECT, *SEPARATORS)
# digiKam repeats all keywords in these, each spelt as in one of the three, and falls back on them.
FURTHER_LISTS = {
    Property("microsoft", "LastKeywordXMP"): DIGIKAM_PATHS,
    Property("MicrosoftPhoto", "LastKeywordXMP"): DIGIKAM_PATHS,
    Property("mediapro", "CatalogSets"): LIGHTROOM_PATHS,
}
# It also repeats them here, as one text of XML.
CATEGORIES = Property("acdsee", "categories")
# A separator cannot be escaped, so inside a keyword it gives way to a character that looks like it.
LOOK_ALIKES = {"|": "\N{BROKEN BAR}", "/": "\N{DIVISION SLASH}"}


def parsed(entry: str, listed: Property) -> Keyword:
    separator = SEPARATORS.get(listed)
    if separator is None:
        return (entry,)
    parts = (part.replace(LOOK_ALIKES[separator], separator) for part in entry.split(separator))
    return tuple(filter(None, map(str.strip, parts))) or (entry,)


def spelt(keyword: Keyword, listed: Property) -> str:
    separator = SEPARATORS.get(listed)
    if separator is None:
        return one_line(keyword[-1])
    return separator.join(
        one_line(part).replace(separator, LOOK_ALIKES[separator]) for part in keyword
    )


def copied(keywords: Iterable[Keyword], listed: Property) -> list[str]:
    """Spells the owner's keywords for another list.

    A flat keyword stays as it is, since a program may already read "Shot by/Kim" as a path.
    """
    entries = (one_line(one[0]) if len(one) == 1 else spelt(one, listed) for one in keywords)
    return list(filter(None, dict.fromkeys(entries)))


def joined(paths: Sequence[Keyword], flat: Sequence[Keyword]) -> list[Keyword]:
    """Returns each keyword once, with its broader terms if a list gives them."""
    narrow = {folded(path[-1]) for path in paths if len(path) > 1}
    paths = [path for path in paths if len(path) > 1 or folded(path[0]) not in narrow]
    # Lightroom also lists a keyword's broader terms as flat keywords.
    known = {folded(part) for path in paths for part in path}
    firsts: dict[Keyword, Keyword] = {}
    for keyword in (*paths, *(one for one in flat if folded(one[-1]) not in known)):
        firsts.setdefault(folded_path(keyword), keyword)
    return list(firsts.values())


def categories_in(packet: Packet) -> list[str]:
    return list(map(html.unescape, re.findall(r">([^<]+)<", packet.value(CATEGORIES))))


def cleaned(keyword: Keyword) -> Keyword:
    return tuple(unicodedata.normalize("NFC", part) for part in map(one_line, keyword) if part)


def folded_path(keyword: Keyword) -> Keyword:
    return tuple(map(folded, keyword))


def folded(name: str) -> str:
    plain = one_line(name)
    for separator, look_alike in LOOK_ALIKES.items():
        plain = plain.replace(separator, look_alike)
    return unicodedata.normalize("NFC", plain).casefold()


def one_line(name: str) -> str:
    return " ".join(NOT_IN_XML.sub(" ", name).split())

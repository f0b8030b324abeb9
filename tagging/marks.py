"""Turning a picture's tags into the marked keywords that its files get."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from picturable.formats.photos.keywords import Keyword
from picturable.formats.photos.marks import CITY, COUNTRY, PERSON, REGION, Mark, State
from picturable.formats.photos.xmp import Property
from picturable.systems.auto.keywords.entities import well_known_places
from picturable.systems.base import Kind, Tag
from picturable.systems.tag_filter import TagFilter
from picturable.text.indexes.vocabulary import Chooser

BRANCHES: dict[str | None, str] = {Kind.PERSON: "People", Kind.PLACE: "Places"}
PLACE_FIELDS = {"city": CITY, "region": REGION, "country": COUNTRY}


def marks_for(
    tags: Sequence[str],
    suggested: Sequence[Tag],
    system: str,
    *,
    tag_filter: TagFilter,
    language: str,
    caption: str = "",
    chosen: Collection[str] = (),
    choose: Chooser | None = None,
) -> list[Mark]:
    """`chosen` are the tags that a person has checked or added. `caption` is the picture's own."""
    kinds = {tag.text: tag.kind for tag in suggested}
    levels = Counter(map(well_known_places().get, tags))
    marks = []
    for tag, path in zip(tags, tag_filter.keywords(tags, language, choose), strict=True):
        kind, level = kinds.get(tag), well_known_places().get(tag, "")
        field = None
        if kind == Kind.PERSON and " " in tag and (tag in chosen or _is_subject(tag, caption)):
            field = PERSON
        # Of two cities, the picture shows one at most.
        elif kind == Kind.PLACE and levels[level] == 1:
            field = _place_field(tag, level, caption, is_chosen=tag in chosen)
        state = State.CHECKED if tag in chosen else State.UNCHECKED
        marks.append(Mark(_under_branch(path, kind), system if tag in kinds else "", state, field))
    return marks


def _under_branch(path: Keyword, kind: str | None) -> Keyword:
    """A vocabulary's own hierarchy comes first."""
    return (BRANCHES[kind], *path) if kind in BRANCHES and len(path) == 1 else path


def _is_subject(name: str, caption: str) -> bool:
    """Neither "The grave of Jane Austen" nor "Jane Austen's house" shows her."""
    return bool(re.match(rf"{re.escape(name)}(?:[,.]| [a-z]|$)", caption))


def _place_field(name: str, level: str, caption: str, *, is_chosen: bool) -> Property | None:
    """A caption says where it is by "in Berlin" or "Tiergarten, Berlin", and not by "to Berlin"."""
    is_stated = re.search(rf"(?:^|\b[Ii]n |, ){re.escape(name)}(?:[,.:]| [a-z]|$)", caption)
    return PLACE_FIELDS.get(level) if is_chosen or is_stated else None

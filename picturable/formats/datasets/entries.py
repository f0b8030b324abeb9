"""What a reader finds in a source, whatever its layout."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from picturable import names
from picturable.errors import Rejection
from picturable.formats.datasets.records import check_mapping
from picturable.formats.lines import DEFAULT_ENCODING, check_encoding

PAPER = "paper"


@dataclass(frozen=True)
class Options:
    mapping: Mapping[str, str] = field(default_factory=dict)
    """The source's own names for import fields, such as `{"text": "body"}`."""
    encoding: str = DEFAULT_ENCODING
    filter: str = ""

    def __post_init__(self) -> None:
        check_mapping(self.mapping)
        check_encoding(self.encoding)
        if self.filter not in ("", PAPER):
            raise names.not_found("filter", self.filter, [PAPER])


class Row(NamedTuple):
    """An item's fields under the source's own names. The picture's may hold its bytes."""

    where: str
    fields: dict[str, Any]
    folder: str = ""
    """Where the picture's path starts."""


class PageLink(NamedTuple):
    """A page that is still to be made into an item."""

    where: str
    page: str
    id: str
    picture: str = ""
    caption: str = ""
    """Given where the layout keeps them beside the page."""


class Asset(NamedTuple):
    """What a web archive has for an address."""

    address: str
    content_type: str
    content: bytes
    moved_to: str = ""


Entries = Generator[Row | PageLink | Asset | Rejection, None, None]

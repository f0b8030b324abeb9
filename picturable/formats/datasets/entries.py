"""The import options, and the entries that readers yield for a source of any layout."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from picturable import names
from picturable.errors import Refusal, Rejection
from picturable.formats.csv_files import HEADER_SEARCH_ROWS
from picturable.formats.datasets.markup import MARKUPS
from picturable.formats.datasets.records import check_mapping
from picturable.formats.lines import DEFAULT_ENCODING, check_encoding
from picturable.text.languages import language_code

PAPER = "paper"


@dataclass(frozen=True)
class Options:
    mapping: Mapping[str, str] = field(default_factory=dict)
    """The source's own names for import fields, such as `{"text": "body"}`."""
    encoding: str = DEFAULT_ENCODING
    filter: str = ""
    language: str = ""
    """The language of the items that state none. If it is empty, their languages are detected."""
    markup: str = ""
    """What the texts are written in. If it is empty, those that are plainly HTML are converted."""
    is_plain_folder: bool = False
    """Whether the source is read as photographs, whatever listings or pages are among them."""
    all_pictures: bool = False
    """Whether each picture of a page's article is an item, and not only its lead picture."""
    heading_row: int = 0
    """The row of a sheet that names its columns. If it is 0, the row is looked for."""
    allow_repeats: bool = False
    """Whether a row is added although the dataset has its picture and text under another id."""

    def __post_init__(self) -> None:
        check_mapping(self.mapping)
        check_encoding(self.encoding)
        if self.filter not in ("", PAPER):
            raise names.not_found("filter", self.filter, [PAPER])
        if self.filter and self.all_pictures:
            raise Refusal("The paper's filter takes pages with one picture, so not all pictures.")
        if self.markup not in ("", *MARKUPS):
            raise names.not_found("markup", self.markup, MARKUPS)
        if not 0 <= self.heading_row <= HEADER_SEARCH_ROWS:
            raise Refusal(
                f"The heading must be among the first {HEADER_SEARCH_ROWS} rows.",
                field="heading_row",
            )
        if self.language:
            language_code(self.language)


class Row(NamedTuple):
    """An item's fields under the source's own names. The picture field may hold a file's bytes."""

    where: str
    fields: dict[str, Any]
    folder: str = ""
    """The folder that the picture's path is relative to."""
    is_verbatim: bool = False
    """Whether the texts must stay as they are, whatever they look like."""


class Heading(NamedTuple):
    """The row of a sheet that names its columns."""

    number: int
    columns: list[str]
    notes: list[str]
    """Sentences that say what of the file was not read."""


class PageLink(NamedTuple):
    """A web page that has not yet been turned into an item."""

    where: str
    page: str
    id: str
    picture: str = ""
    caption: str = ""
    """`picture` and `caption` are set if the layout stores them beside the page."""


class Photo(NamedTuple):
    """A picture of a plain folder, with the paths of the files that belong to it."""

    where: str
    id: str
    picture: str
    article: str
    sidecars: list[str]
    shares_stem: bool = False
    """Whether another picture has the same stem, and so the same claim to "photo.xmp"."""
    raw: str = ""
    """The photograph's raw file, which is also its picture if it has no other."""
    raw_sidecar: str = ""
    """The sidecar "photo.nef.xmp", if the raw file is not the picture."""

    @property
    def files(self) -> list[str]:
        paths = (self.picture, self.article, *self.sidecars, self.raw, self.raw_sidecar)
        return list(filter(None, dict.fromkeys(paths)))


class Asset(NamedTuple):
    """The response that a web archive holds for an address."""

    address: str
    content_type: str
    content: bytes
    moved_to: str = ""


Entries = Generator[Row | Heading | PageLink | Photo | Asset | Rejection, None, None]

"""A picture with its text, from an upload or an address."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from corpus.crawling.web import NotAPage, Web
from picturable.formats.datasets.entries import Options, PageLink
from picturable.formats.datasets.records import Record
from picturable.formats.datasets.trees import Folder
from picturable.formats.pages.items import items_of_page
from picturable.formats.photos.folders import photo_at
from picturable.formats.photos.records import read_photo, with_caption
from picturable.images import decoding
from picturable.systems.base import Document
from picturable.systems.documents import document_of


class Given(NamedTuple):
    picture: bytes
    text: str = ""
    title: str = ""
    image_offset: int | None = None

    @classmethod
    def of(cls, picture: bytes, record: Record) -> "Given":
        return cls(picture, record.text, record.title, record.image_offset)

    def document(self, language: str | None = None) -> Document:
        image = decoding.decode(self.picture)
        return document_of(image, self.text, self.title, self.image_offset, language)


def with_own_text(picture: bytes) -> Given:
    """Reads the title and the caption in a picture's metadata, as `picturable tag` does."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "picture")
        path.write_bytes(picture)
        return Given.of(picture, read_photo(Folder(path), photo_at(path), Options()).all_texts)


def at_address(address: str) -> Given:
    """The address may be a page's or a picture's."""
    try:
        [(record, picture, _)] = items_of_page(PageLink(address, address, "page"), Web(), Options())
    except NotAPage as other:
        if not other.asset.content_type.casefold().startswith("image/"):
            raise
        return with_own_text(other.asset.content)
    return Given.of(picture, with_caption(record, record.caption))

"""Reading a picture of a plain folder: its text, and the metadata that it came with."""

import io
import posixpath
import re
from dataclasses import replace
from typing import NamedTuple

from picturable.errors import Refusal
from picturable.formats.datasets.entries import Options, Photo
from picturable.formats.datasets.file_groups import PAGES
from picturable.formats.datasets.markup import MARKDOWN, without_markup
from picturable.formats.datasets.records import Record, to_record
from picturable.formats.datasets.trees import Tree
from picturable.formats.lines import decoded_lines
from picturable.formats.pages.addresses import file_name_in
from picturable.formats.pages.extraction import PagePicture
from picturable.formats.pages.items import read_page
from picturable.formats.pages.sites import SavedSite, address_of
from picturable.formats.photos.embedded import Embedded, read_embedded
from picturable.formats.photos.folders import MARKDOWN_SUFFIXES, SIDECAR, is_named_in_full
from picturable.formats.photos.mappings import PLACEHOLDER
from picturable.formats.photos.metadata import Metadata, read_sidecar

WHERE_TEXT_IS = "A picture's text is a .txt, .md or .html of its name, or its title or description."

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_STATED_TITLE = re.compile(r"""^title: +["']?(.*[^"'\n])""", re.MULTILINE)
_FIRST_HEADING = re.compile(r"\s*# +(.+)")


class PhotoContents(NamedTuple):
    record: Record
    """The record's text is empty if the picture has none."""
    keywords: list[str]
    """The keywords that people chose."""
    deleted: list[str]
    """Picturable's keywords that someone has deleted."""
    sidecars: dict[str, str]
    """Each sound sidecar's XMP, by what its name adds to the picture's stem, as ".jpg.xmp".

    A picture with no sidecar has the one that would be made for it.
    """
    faults: list[str]
    """What is wrong with each of the other sidecars."""
    description: str = ""

    @property
    def all_texts(self) -> Record:
        """The record with its captions in its text. Only a dataset keeps a caption secret."""
        caption = self.record.caption
        if not caption:
            return self.record
        return with_caption(self.record, " ".join(dict.fromkeys([caption, self.description])))


def read_photo(tree: Tree, photo: Photo, options: Options) -> PhotoContents:
    metadata, faults = metadata_of(tree, photo, options.encoding)
    description = "" if PLACEHOLDER.fullmatch(metadata.description) else metadata.description
    if record := _of_article(tree, photo, options):
        # A page's caption becomes the gold, and the picture's own may be a copy of it.
        record = record if record.caption else _with_own_texts(record, metadata.title, description)
    else:
        record = _of_metadata(photo, metadata)
    by_ending = {_ending_of(photo, path): xmp.decode() for path, xmp in metadata.sidecars().items()}
    return PhotoContents(
        record, metadata.keywords, metadata.deleted, by_ending, faults, description
    )


def with_caption(record: Record, caption: str) -> Record:
    """Puts a caption into the text, as the paragraph before the picture."""
    caption, offset = caption.strip(), record.image_offset or 0
    if not caption:
        return record
    if record.text[offset:].startswith(caption):
        return replace(record, image_offset=offset + len(caption))
    before, after = record.text[:offset], record.text[offset:]
    before += ("\n\n" if before.strip() and not before.endswith("\n") else "") + f"{caption}\n\n"
    return replace(record, text=before + after, image_offset=len(before))


def _with_own_texts(record: Record, title: str, description: str) -> Record:
    record = replace(record, title=record.title or title)
    own = dict.fromkeys(text for text in (title, description) if text != record.title)
    return with_caption(record, " ".join(own))


def metadata_of(tree: Tree, photo: Photo, encoding: str) -> tuple[Metadata, list[str]]:
    """Also returns what is wrong with each sidecar that cannot be read."""
    picture, sidecars, faults = embedded_in(tree, photo, encoding), [], []
    for path in photo.sidecars:
        try:
            sidecars.append(read_sidecar(tree, path))
        except Refusal as refusal:
            faults.append(str(refusal))
    return Metadata(photo, picture, sidecars), faults


def embedded_in(tree: Tree, photo: Photo, encoding: str) -> Embedded:
    try:
        with tree.open(photo.picture) as file:
            return read_embedded(file, encoding)
    except OSError as error:
        raise Refusal(f"It cannot be read: {error.strerror}.") from None


def _ending_of(photo: Photo, sidecar: str) -> str:
    of_picture = posixpath.splitext(photo.picture)[1] if is_named_in_full(photo, sidecar) else ""
    return of_picture + sidecar[-len(SIDECAR) :]


def _of_metadata(photo: Photo, metadata: Metadata) -> Record:
    text = metadata.description or metadata.title
    return (
        _record(photo, text, title=metadata.title) if text else Record(photo.id, photo.picture, "")
    )


def _of_article(tree: Tree, photo: Photo, options: Options) -> Record | None:
    if not photo.article:
        return None
    if photo.article.casefold().endswith(PAGES):
        return _of_page(tree, photo, options)
    name = posixpath.basename(photo.article)
    content = io.BytesIO(tree.read(photo.article, name))
    text = "".join(decoded_lines(content, name, options.encoding))
    if not text.strip():
        return None
    if name.casefold().endswith(MARKDOWN_SUFFIXES):
        return _of_markdown(_record(photo, text))
    return without_markup(_record(photo, text), options.markup)


def _of_page(tree: Tree, photo: Photo, options: Options) -> Record | None:
    page = read_page(SavedSite(tree).page(address_of(photo.article)), options)
    name = posixpath.basename(photo.picture)
    own = (one for one in page.pictures if name in map(file_name_in, one.addresses))
    shown = next(own, PagePicture([]))
    if page.text:
        record = _record(photo, page.text, title=page.title)
        record = replace(record, caption=shown.caption, alt=shown.alt, credit=shown.credit)
        return replace(record, image_offset=shown.offset)
    text = shown.caption or shown.alt or page.title
    return _record(photo, text, title=page.title) if text else None


def _of_markdown(record: Record) -> Record:
    text = _FRONT_MATTER.sub("", record.text)
    title = _STATED_TITLE.search(record.text.removesuffix(text)) or _FIRST_HEADING.match(text)
    place = text.find(posixpath.basename(record.image))
    offset = text.rfind("\n", 0, place) + 1 if place >= 0 else None
    marked_up = replace(record, text=text, title=title[1] if title else "", image_offset=offset)
    return without_markup(marked_up, MARKDOWN)


def _record(photo: Photo, text: str, title: str = "") -> Record:
    return to_record({"id": photo.id, "image": photo.picture, "text": text, "title": title}, {})

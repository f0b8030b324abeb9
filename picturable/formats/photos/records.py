"""Reading a picture of a plain folder: its text, and the metadata that it came with."""

import io
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from picturable.errors import Refusal
from picturable.formats.datasets.entries import Options, Photo
from picturable.formats.datasets.file_groups import PAGES
from picturable.formats.datasets.markup import MARKDOWN, PLAIN, without_markup
from picturable.formats.datasets.records import Record, to_record
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES, Tree
from picturable.formats.jsonl import json_document
from picturable.formats.lines import DEFAULT_ENCODING, decoded_lines
from picturable.formats.pages.addresses import file_name_in
from picturable.formats.pages.extraction import PagePicture
from picturable.formats.pages.items import read_page
from picturable.formats.pages.sites import SavedSite, address_of
from picturable.formats.photos.blocks import blocks_of_raw
from picturable.formats.photos.embedded import Embedded, embedded_of, read_embedded
from picturable.formats.photos.folders import (
    MARKDOWN_SUFFIXES,
    SIDECAR,
    TAKEOUT,
    is_named_in_full,
    raw_half,
)
from picturable.formats.photos.marks import State
from picturable.formats.photos.metadata import Metadata, read_sidecar
from picturable.formats.photos.placeholders import is_placeholder
from picturable.formats.storable import UNSTORABLE
from picturable.images.raw import MAX_RAW_BYTES, is_raw, preview_of

WHERE_TEXT_IS = "A picture's text is a .txt, .md or .html of its name, or its title or description."

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_STATED_TITLE = re.compile(r"""^title: +["']?(.*[^"'\n])""", re.MULTILINE)
_FIRST_HEADING = re.compile(r"\s*# +(.+)")


class Keywords(NamedTuple):
    """The names of a photograph's keywords."""

    chosen: Sequence[str] = ()
    """Those that people chose: the owner's, and the checked ones."""
    checked: Sequence[str] = ()
    unchecked: Sequence[str] = ()
    """Picturable's others, with those from before there were marks."""
    deleted: Sequence[str] = ()
    """Picturable's keywords that someone has deleted."""
    broader: Sequence[str] = ()
    """The broader terms of the owner's keywords."""

    @classmethod
    def in_files(cls, *files: Metadata) -> "Keywords":
        def names(*states: State) -> list[str]:
            found = (name for one in files for state in states for name in one.names_of(state))
            return list(dict.fromkeys(found))

        return cls(
            list(dict.fromkeys(name for one in files for name in one.keywords)),
            names(State.CHECKED),
            names(State.UNCHECKED, State.UNKNOWN),
            names(State.DELETED),
            list(dict.fromkeys(term for one in files for term in one.broader_terms)),
        )


class PhotoContents(NamedTuple):
    record: Record
    """The record's text is empty if the picture has none."""
    keywords: Keywords
    sidecars: dict[str, str]
    """Each sound sidecar's XMP, by what its name adds to the picture's stem, as ".jpg.xmp".

    A picture with no sidecar has the one that would be made for it.
    """
    faults: list[str]
    """What is wrong with each of the other sidecars."""
    description: str = ""

    @property
    def own_caption(self) -> str:
        """What is said of this very picture, as opposed to the story that it stands in."""
        return self.record.caption or self.description

    @property
    def all_texts(self) -> Record:
        """The record with its captions in its text. Only a dataset keeps a caption secret."""
        caption = self.record.caption
        if not caption:
            return self.record
        return with_caption(self.record, " ".join(dict.fromkeys([caption, self.description])))


def read_photo(tree: Tree, photo: Photo, options: Options) -> PhotoContents:
    metadata, faults = metadata_of(tree, photo, options.encoding)
    description = metadata.description
    if record := _of_article(tree, photo, options):
        # A page's caption becomes the gold, and the picture's own may be a copy of it.
        record = record if record.caption else _with_own_texts(record, metadata.title, description)
    else:
        record = _of_metadata(photo, metadata)
    by_ending = {_ending_of(photo, path): xmp.decode() for path, xmp in metadata.sidecars().items()}
    files = [metadata]
    if raw := raw_half(photo):
        of_raw, raw_faults = metadata_of(tree, raw, options.encoding)
        files, faults = [metadata, of_raw], faults + raw_faults
    return PhotoContents(record, Keywords.in_files(*files), by_ending, faults, description)


def sound_contents(tree: Tree, photo: Photo, options: Options) -> PhotoContents:
    """Refuses a photograph with a damaged sidecar, whose keywords would otherwise seem removed."""
    contents = read_photo(tree, photo, options)
    if contents.faults:
        raise Refusal(" ".join(contents.faults))
    return contents


def picture_in(tree: Tree, path: str) -> bytes:
    """Returns a picture's file, or a raw file's preview."""
    if is_raw(path):
        return preview_of(tree.read(path, "The raw file", MAX_RAW_BYTES))
    return tree.read(path, "The picture", most_bytes_of(path))


def most_bytes_of(path: str) -> int:
    """A scan is often a TIFF that is not compressed."""
    return MAX_RAW_BYTES if path.casefold().endswith((".tif", ".tiff")) else MAX_PICTURE_BYTES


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
    if is_raw(photo.picture):
        content = tree.read(photo.picture, "The raw file", MAX_RAW_BYTES)
        return embedded_of(blocks_of_raw(content), encoding)
    try:
        with tree.open(photo.picture) as file:
            return read_embedded(file, encoding)
    except OSError as error:
        raise Refusal(f"It cannot be read: {error.strerror}.") from None


def _ending_of(photo: Photo, sidecar: str) -> str:
    of_picture = posixpath.splitext(photo.picture)[1] if is_named_in_full(photo, sidecar) else ""
    return of_picture + sidecar[-len(SIDECAR) :]


def _of_metadata(photo: Photo, metadata: Metadata) -> Record:
    return _record(photo, metadata.description or metadata.title, title=metadata.title)


def _of_article(tree: Tree, photo: Photo, options: Options) -> Record | None:
    if not photo.article:
        return None
    if photo.article.casefold().endswith(PAGES):
        return _of_page(tree, photo, options)
    name = posixpath.basename(photo.article)
    content = io.BytesIO(tree.read(photo.article, name))
    if name.casefold().endswith(TAKEOUT):
        # Its title is only the name of the picture's file.
        fields = json_document(content, name, DEFAULT_ENCODING)
        stated = fields.get("description") if isinstance(fields, dict) else None
        is_text = isinstance(stated, str) and stated.strip() and not is_placeholder(stated)
        return _record(photo, UNSTORABLE.sub("", str(stated))) if is_text else None
    text = "".join(decoded_lines(content, name, options.encoding))
    if not text.strip():
        return None
    if name.casefold().endswith(MARKDOWN_SUFFIXES):
        return _of_markdown(_record(photo, text))
    return without_markup(_record(photo, text), options.markup or PLAIN)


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

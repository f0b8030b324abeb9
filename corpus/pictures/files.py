"""Picture files in Django's storage."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from PIL import Image

from common import storage
from corpus.models import Item, Picture
from picturable.errors import Conflict, NotFound, Refusal
from picturable.images import decoding, near_duplicates

RENDITIONS = ("original", "display", "thumbnail")


def store(data: bytes) -> Picture:
    """Writes a picture's files unless they all exist, and returns its row for the caller to save.

    The files come first so that a saved row always has complete files.
    """
    digest = decoding.digest_of(data)
    known = Picture.objects.filter(pk=digest).first()
    if known and known.pixels and is_complete(known):
        return known
    rendered = decoding.render(data)
    picture = _row_of(digest, rendered)
    files = (data, rendered.display, rendered.thumbnail)
    if known:
        picture.save(update_fields=["pixels"], force_update=True)
    for rendition, content in zip(RENDITIONS, files, strict=True):
        default_storage.save(picture.file_name(rendition), ContentFile(content))
    return picture


def described(data: bytes) -> Picture:
    """Returns the row that a picture has or would have, and stores nothing."""
    digest = decoding.digest_of(data)
    known = Picture.objects.filter(pk=digest).exclude(pixels="").first()
    return known or _row_of(digest, decoding.render(data))


def fill_in_pixels(pictures: QuerySet[Picture]) -> None:
    """Computes the digests of any pixels that lack one. A picture whose file is lost keeps none."""
    for picture in pictures.filter(pixels="").distinct():
        with suppress(Refusal), open_rendition(picture, "original") as file:
            described(file.read()).save(update_fields=["likeness", "pixels"], force_update=True)


def _row_of(digest: str, rendered: decoding.Renditions) -> Picture:
    likeness = near_duplicates.perceptual_hash(decoding.decode(rendered.thumbnail))
    return Picture(
        digest, rendered.extension, rendered.width, rendered.height, likeness, rendered.pixels
    )


def is_complete(picture: Picture) -> bool:
    return all(default_storage.exists(picture.file_name(rendition)) for rendition in RENDITIONS)


def check_stored(items: QuerySet[Item], rendition: str) -> None:
    """Refuses a download before it begins, as after that it could only be cut short.

    Listing the folders takes a bucket far fewer requests than asking for each file.
    """
    pictures = Picture.objects.filter(pk__in=items.values("picture")).order_by("pk")
    named = ((*posixpath.split(one.file_name(rendition)), one.pk) for one in pictures.iterator())
    lost = []
    for folder, files in groupby(named, itemgetter(0)):
        stored = set(map(posixpath.basename, storage.names_under(folder)))
        lost += [digest for _, name, digest in files if name not in stored]
    if lost:
        example = items.filter(picture=lost[0])[0].external_id
        others = f", and {len(lost) - 1:,} more" if lost[1:] else ""
        raise Conflict(
            f"The storage lacks the picture of “{example}”{others}. Import the source again to "
            "repair that, or exclude the item."
        )


def open_rendition(picture: Picture, rendition: str) -> "File[bytes]":
    try:
        return default_storage.open(picture.file_name(rendition))
    except FileNotFoundError:
        raise NotFound("A picture's file is missing. Import it again to repair it.") from None


def load(picture: Picture, rendition: str = "original") -> Image.Image:
    with open_rendition(picture, rendition) as file:
        return decoding.decode(file.read())


def contents(name: str) -> Iterator[bytes]:
    try:
        with default_storage.open(name) as file:
            yield from file.chunks()
    except FileNotFoundError:
        raise NotFound(f"The file {name} is missing. Import its picture again.") from None


def delete_files(picture: Picture) -> None:
    for rendition in RENDITIONS:
        default_storage.delete(picture.file_name(rendition))

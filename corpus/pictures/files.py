"""Picture files in Django's storage."""

from collections.abc import Iterator

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from corpus.models import Picture
from picturable.errors import NotFound
from picturable.images import decoding, near_duplicates

RENDITIONS = ("original", "display", "thumbnail")


def store(data: bytes) -> Picture:
    """Writes a picture's files unless they all exist, and returns its row for the caller to save.

    The files come first so that a saved row always has complete files.
    """
    digest = decoding.digest_of(data)
    known = Picture.objects.filter(pk=digest).first()
    if known and is_complete(known):
        return known
    rendered = decoding.render(data)
    picture = Picture(digest, rendered.extension, rendered.width, rendered.height)
    picture.likeness = near_duplicates.perceptual_hash(decoding.decode(rendered.thumbnail))
    files = (data, rendered.display, rendered.thumbnail)
    for rendition, content in zip(RENDITIONS, files, strict=True):
        default_storage.save(picture.file_name(rendition), ContentFile(content))
    return picture


def is_complete(picture: Picture) -> bool:
    return all(default_storage.exists(picture.file_name(rendition)) for rendition in RENDITIONS)


def open_rendition(picture: Picture, rendition: str) -> "File[bytes]":
    try:
        return default_storage.open(picture.file_name(rendition))
    except FileNotFoundError:
        raise NotFound("A picture's file is missing. Import it again to repair it.") from None


def load(picture: Picture, rendition: str = "original") -> Image.Image:
    with open_rendition(picture, rendition) as file:
        return decoding.decode(file.read())


def contents(name: str) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        yield from file.chunks()


def delete_files(picture: Picture) -> None:
    for rendition in RENDITIONS:
        default_storage.delete(picture.file_name(rendition))

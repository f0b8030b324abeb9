"""Uploaded files, which wait in the storage until a job reads them."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage

from picturable.errors import Refusal

MAX_UPLOAD_BYTES = 10_000_000_000


def new_location() -> str:
    """Returns a random storage name, so that a user's own file name never becomes a path."""
    return f"uploads/{uuid4()}"


def save(file: "File[bytes]") -> str:
    return default_storage.save(new_location(), file)


@contextmanager
def deleted_if_refused(location: str | None) -> Iterator[None]:
    try:
        yield
    except Refusal:
        if location:
            default_storage.delete(location)
        raise

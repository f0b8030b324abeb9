"""Uploaded files, which wait in the storage until a job reads them."""

from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage


def new_location() -> str:
    """Returns a random storage name, so that a user's own file name never becomes a path."""
    return f"uploads/{uuid4()}"


def save(file: "File[bytes]") -> str:
    return default_storage.save(new_location(), file)

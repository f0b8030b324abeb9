"""Stored files, in a folder or in an S3 bucket. In both, a file is complete or absent."""

import posixpath
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from picturable.files import build_folder_once


class Folder(FileSystemStorage):
    def _save(self, name: str, content: "File[Any]") -> str:
        """Writes to a draft file and then renames it, so that the write is atomic.

        A step that is retried replaces a file which other processes may already be reading.
        """
        draft = posixpath.join(posixpath.dirname(name), f".{uuid4().hex}")
        try:
            super()._save(draft, content)  # type: ignore[misc]
            Path(self.path(draft)).replace(self.path(name))
        finally:
            self.delete(draft)
        return name


def is_remote() -> bool:
    return not isinstance(default_storage, FileSystemStorage)


def check() -> None:
    """Tries the bucket, so that wrong settings fail at start-up and not at the first import."""
    if is_remote():
        default_storage.listdir("")
        name = default_storage.save(f".{uuid4().hex}", ContentFile(b"This is a test."))
        with default_storage.open(name) as file:
            file.read()
        default_storage.delete(name)


def address_of(name: str) -> str:
    """Returns the path or the s3:// URL at which another program can find a stored file."""
    return f"{settings.STORAGE}/{name}" if is_remote() else default_storage.path(name)


def names_under(folder: str = "") -> Iterator[str]:
    """Yields the names of all files under a folder, at any depth, except hidden draft files."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in sorted([*folders, *files]):
        if not name.startswith("."):
            path = posixpath.join(folder, name)
            yield from names_under(path) if name in folders else [path]


def local_path(folder: str, version: object) -> Path:
    """Returns the path at which this host keeps a stored folder, whether or not it exists yet.

    `version` distinguishes a cached copy from that of an earlier folder with the same name.
    """
    if is_remote():
        return Path(settings.HOME, "cache", folder, str(version))
    return Path(default_storage.path(folder))


def local_copy(folder: str, version: object) -> Path:
    """Returns a local path for a stored folder, downloading it once if the storage is remote.

    Use this for files that never change and that a library must open by path.
    """
    path = local_path(folder, version)
    if is_remote():
        build_folder_once(path, lambda draft: download(folder, draft))
    return path


def download(folder: str, target: Path) -> None:
    for name in names_under(folder):
        path = target / posixpath.relpath(name, folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        with default_storage.open(name) as stored, path.open("wb") as file:
            shutil.copyfileobj(stored, file)


def upload(source: Path, folder: str, *, last: str = "") -> None:
    for path in sorted(source.rglob("*"), key=lambda path: path == source / last):
        if path.is_file():
            with path.open("rb") as file:
                default_storage.save(f"{folder}/{path.relative_to(source).as_posix()}", file)


def delete_folder(folder: str) -> None:
    """Deletes a stored folder, and this host's cached copies of it."""
    if is_remote():
        for name in list(names_under(folder)):
            default_storage.delete(name)
    with suppress(FileNotFoundError):
        shutil.rmtree(local_path(folder, ""))

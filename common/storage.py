"""Stored files, in a folder or in a bucket. Either way, a file is there whole or not at all."""

import posixpath
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from picturable.files import build_folder_once


class Folder(FileSystemStorage):
    def _save(self, name: str, content: "File[Any]") -> str:
        """A step that is tried again replaces a file which others may be reading by then."""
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
    """So that a wrong bucket or key stops a server at its start, and not at the first import."""
    if is_remote():
        default_storage.listdir("")


def address_of(name: str) -> str:
    """Where another program finds the file: a path, or an s3:// address."""
    return f"{settings.STORAGE}/{name}" if is_remote() else default_storage.path(name)


def names_under(folder: str = "") -> Iterator[str]:
    """All files, at any depth, but for drafts."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in sorted([*folders, *files]):
        if not name.startswith("."):
            path = posixpath.join(folder, name)
            yield from names_under(path) if name in folders else [path]


def local_path(folder: str, version: object) -> Path:
    """Where this host has or would have the folder. `version` tells it from an earlier namesake."""
    if is_remote():
        return Path(settings.HOME, "cache", folder, str(version))
    return Path(default_storage.path(folder))


def local_copy(folder: str, version: object) -> Path:
    """For files that never change, and that a library must open by their paths."""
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
    """With this host's copies of it."""
    if is_remote():
        for name in list(names_under(folder)):
            default_storage.delete(name)
    with suppress(FileNotFoundError):
        shutil.rmtree(local_path(folder, ""))

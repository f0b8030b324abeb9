"""Opening users' files, and writing files and folders so that they appear whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO
from uuid import uuid4

from filelock import FileLock
from platformdirs import user_cache_path

from picturable.errors import Refusal

PRIVATE = 0o600


def build_folder_once(folder: Path, fill: Callable[[Path], object]) -> None:
    """Builds the folder unless it exists.

    If several processes need the folder at once, only one of them calls `fill`.
    """
    if folder.exists():
        return
    draft = folder.with_name(f".{folder.name}")
    with FileLock(f"{draft}.lock"):
        if folder.exists():
            return
        shutil.rmtree(draft, ignore_errors=True)  # A killed process may have left a draft.
        draft.mkdir()
        try:
            fill(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def cache_folder(*names: str) -> Path:
    """Returns a folder of the user's cache. It describes their pictures, so it is private."""
    folder = user_cache_path("picturable", ensure_exists=True)
    for name in names:
        (folder := folder / name).mkdir(0o700, exist_ok=True)
    return folder


def open_file(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def atomic_write(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Yields a temporary file, and moves it to `path` once it is completely written."""
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Name a file.")
    draft = path.with_name(f".picturable-{uuid4().hex}")
    try:
        with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
            yield file
        draft.replace(path)
    except OSError as error:
        # The error may concern a source file that the caller was copying into the draft.
        source = f" ({error.filename})" if error.filename not in (None, str(draft)) else ""
        raise Refusal(f"Cannot write {path}: {error.strerror or error}{source}.") from None
    finally:
        draft.unlink(missing_ok=True)


def write_folder(folder: Path, files: Iterable[tuple[str, Iterable[bytes]]]) -> None:
    """Writes a new folder, or fills an empty one. `files` gives each path with its content."""
    folder = folder.resolve()
    draft = folder.with_name(f".picturable-{uuid4().hex}")
    try:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise Refusal(f"{folder} exists. Name a new or an empty folder.")
        for name, parts in files:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            with (draft / name).open("wb") as file:
                file.writelines(parts)
        if folder.exists():
            # A shell may stand in the empty folder, which must therefore not be replaced.
            for path in draft.iterdir():
                path.rename(folder / path.name)
        else:
            draft.rename(folder)
    except OSError as error:
        raise Refusal(f"Cannot write {folder}: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)

"""Folders that appear by a rename, so that a reader finds all of one or none."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def drafted_folder(folder: Path, fill: Callable[[Path], object]) -> None:
    """Makes the folder unless it exists. Of several processes that need it, one calls `fill`."""
    if folder.exists():
        return
    draft = folder.with_name(f".{folder.name}")
    with FileLock(f"{draft}.lock"):
        if folder.exists():
            return
        shutil.rmtree(draft, ignore_errors=True)  # What a killed process left.
        draft.mkdir()
        try:
            fill(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

"""Names for files in a download, from the paths or ids that their items came with."""

import re
from pathlib import PurePosixPath, PureWindowsPath

from picturable.images.decoding import PICTURE_SUFFIXES

# Windows forbids these characters in a file's name.
_NOT_IN_NAMES = re.compile(r'[\0-\x1f<>:"|?*]')
MAX_NAME_LENGTH = 120


def safe_path(wanted: str, extension: str, taken: set[str]) -> str:
    """Returns a relative path that cannot leave its folder, and adds the path's stem to `taken`.

    The stem differs from every stem already in `taken`, even if case is ignored.
    """
    parts = [_NOT_IN_NAMES.sub("_", part).strip(". ") for part in re.split(r"[/\\]", wanted)]
    path = PurePosixPath(*[part[-MAX_NAME_LENGTH:] for part in parts if part] or ["picture"])
    if path.suffix.casefold() in PICTURE_SUFFIXES:
        base, ending = str(path.with_suffix("")), path.suffix
    else:
        base, ending = str(path), f".{extension}"
    stem, number = base, 1
    while stem.casefold() in taken:
        number += 1
        stem = f"{base}-{number}"
    taken.add(stem.casefold())
    return stem + ending


def stays_inside(path: str) -> bool:
    """Whether a path from a folder leads nowhere else when it is unpacked, on any system."""
    return not (PureWindowsPath(path).anchor or "\\" in path or ".." in path.split("/"))

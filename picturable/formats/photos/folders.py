"""Which files of a plain folder belong to which picture."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from picturable.errors import Rejection
from picturable.formats.datasets.entries import Entries, Options, Photo
from picturable.formats.datasets.file_groups import PAGES
from picturable.formats.datasets.picture_paths import folded
from picturable.formats.datasets.trees import Tree
from picturable.formats.storable import UNSTORABLE
from picturable.images.decoding import PICTURE_SUFFIXES

MARKDOWN_SUFFIXES = (".md", ".markdown")
ARTICLES = (".txt", *MARKDOWN_SUFFIXES, *PAGES)
SIDECAR = ".xmp"
RAW_SUFFIXES = (".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2")

# The number in "story-1", "story_02" or "story (3)".
_SERIAL_NUMBER = re.compile(r"[-_ ](?:[0-9]+|\([0-9]+\))$")


def photos_among(tree: Tree, paths: Sequence[str]) -> list[Photo]:
    by_name = {folded(path): path for path in paths}
    pictures = [path for path in paths if _is_picture(path) and not UNSTORABLE.search(path)]
    stems = [posixpath.splitext(path)[0] for path in pictures]
    uses = Counter(stems)
    return [
        _photo(path, by_name, tree.short(path), tree.short(stem if uses[stem] == 1 else path))
        for path, stem in zip(pictures, stems, strict=True)
    ]


def photo_at(path: Path) -> Photo:
    """Returns one picture, whatever its ending, with its files among those beside it."""
    siblings = [other.name for other in path.parent.iterdir()]
    return _photo(path.name, {folded(name): name for name in siblings}, path.name, path.stem)


def read_photos(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    """Yields the pictures, and then names every file that none of them uses."""
    photos = photos_among(tree, paths)
    yield from photos
    used = {path for photo in photos for path in (photo.picture, photo.article, *photo.sidecars)}
    for path in paths:
        if path not in used:
            yield Rejection(tree.short(path).encode(errors="replace").decode(), _why_unused(path))


def _photo(path: str, by_name: Mapping[str, str], where: str, item_id: str) -> Photo:
    stem = posixpath.splitext(path)[0]
    bases = (path, stem, _SERIAL_NUMBER.sub("", stem))
    articles = (by_name.get(folded(base + ending)) for base in bases for ending in ARTICLES)
    sidecars = (by_name.get(folded(base + SIDECAR)) for base in dict.fromkeys([path, stem]))
    return Photo(where, item_id, path, next(filter(None, articles), ""), [*filter(None, sidecars)])


def _is_picture(path: str) -> bool:
    return path.casefold().endswith(PICTURE_SUFFIXES)


def _why_unused(path: str) -> str:
    if UNSTORABLE.search(path):
        return "Its name is not UTF-8. Rename it."
    if path.casefold().endswith((*ARTICLES, SIDECAR)):
        return "No picture takes its text or metadata from this file."
    if path.casefold().endswith(RAW_SUFFIXES):
        return "Raw files are not read."
    return "It is not a picture, a text or a sidecar."

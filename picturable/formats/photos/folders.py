"""Which files of a plain folder belong to which picture."""

import os
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from picturable.errors import Rejection
from picturable.formats.datasets.entries import Entries, Options, Photo
from picturable.formats.datasets.file_groups import PAGES
from picturable.formats.datasets.picture_paths import folded
from picturable.formats.datasets.trees import Folder, Tree
from picturable.formats.storable import UNSTORABLE
from picturable.images.decoding import PICTURE_SUFFIXES
from picturable.images.raw import is_raw

MARKDOWN_SUFFIXES = (".md", ".markdown")
ARTICLES = (".txt", *MARKDOWN_SUFFIXES, *PAGES)
SIDECAR, TAKEOUT = ".xmp", ".json"

# Google Takeout cuts the names of its files short, and numbers a second "a.jpg" as "a(1).jpg".
_TAKEOUT_NAME = re.compile(
    r"(?P<stem>.+?)(?P<ending>\.\w{3,4})(?:\.(?:s[a-z-]{0,20})?)?(?P<number>\(\d+\))?\.json",
    re.IGNORECASE,
)
# The number in "story-1", "story_02" or "story (3)".
_SERIAL_NUMBER = re.compile(r"[-_ ](?:[0-9]+|\([0-9]+\))$")


class _Listing:
    """Finds a picture's files by name. A name in another case counts if it can mean no other."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._by_base: dict[tuple[str, str], str] = {}
        self._by_folded_name: dict[str, list[str]] = defaultdict(list)
        self._pictures_bases: set[str] = set()
        self._takeouts: dict[str, str] = {}
        self._raw_of_stem = {_folded_stem(path): path for path in paths if is_raw(path)}
        developed = {_folded_stem(path) for path in paths if _is_developed(path)}
        # A raw file is one photograph with its JPEG.
        self.pictures = [
            path
            for path in paths
            if _is_developed(path) or (is_raw(path) and _folded_stem(path) not in developed)
        ]
        self._folded_stems = Counter(map(_folded_stem, self.pictures))
        for path in paths:
            base, ending = posixpath.splitext(_composed(path))
            self._by_base.setdefault((base, ending.casefold()), path)
            self._by_folded_name[folded(path)].append(path)
            if (name := _TAKEOUT_NAME.fullmatch(path)) and _is_picture(
                name["stem"] + name["ending"]
            ):
                self._takeouts[folded(name.expand(r"\g<stem>\g<number>\g<ending>"))] = path
            if _is_picture(path):
                self._pictures_bases |= {base, base + ending}

    def photo(self, path: str, where: str, item_id: str) -> Photo:
        stem = posixpath.splitext(path)[0]
        story = _SERIAL_NUMBER.sub("", stem)
        article = (
            self._named_after(path, ARTICLES)
            or self._named_after(stem, ARTICLES)
            or self._named_after(story, ARTICLES, may_be_shared=story != stem)
            or self._takeouts.get(folded(path), "")
            or self._takeouts.get(folded(re.sub(r"-edited(?=\.\w+$)", "", path)), "")
        )
        # "photo.jpg.xmp" belongs to "photo.jpg", and never to "photo.jpg.png".
        bases = [path] if _is_picture(stem) else dict.fromkeys([path, stem])
        sidecars = [found for base in bases if (found := self._named_after(base, [SIDECAR]))]
        photo = Photo(where, item_id, path, article, sidecars, self._folded_stems[folded(stem)] > 1)
        if is_raw(path):
            return photo._replace(raw=path)
        raw = self._raw_of_stem.get(folded(stem), "")
        is_paired = raw and not photo.shares_stem
        raw_sidecar = self._named_after(raw, [SIDECAR]) if is_paired else ""
        return photo._replace(raw=raw, raw_sidecar=raw_sidecar)

    def _named_after(
        self, base: str, endings: Sequence[str], *, may_be_shared: bool = False
    ) -> str:
        for ending in endings:
            if exact := self._by_base.get((_composed(base), ending)):
                return exact
        for ending in endings:
            alike = [
                path
                for path in self._by_folded_name.get(folded(base + ending), ())
                if may_be_shared or _composed(path[: -len(ending)]) not in self._pictures_bases
            ]
            if len(alike) == 1:
                return alike[0]
        return ""


def photos_among(tree: Tree, paths: Sequence[str]) -> list[Photo]:
    listing = _Listing(paths)
    pictures = [path for path in listing.pictures if not UNSTORABLE.search(path)]
    stems = [posixpath.splitext(path)[0] for path in pictures]
    uses = Counter(stems)
    return [
        listing.photo(path, tree.short(path), tree.short(stem if uses[stem] == 1 else path))
        for path, stem in zip(pictures, stems, strict=True)
    ]


def photo_at(path: Path) -> Photo:
    """Returns one picture, whatever its ending, with its files among those beside it."""
    return _Listing(sorted(Folder(path.parent).children(""))).photo(path.name, path.name, path.stem)


def raw_half(photo: Photo) -> Photo | None:
    """Returns the raw file beside a picture, if it has a sidecar that is its alone."""
    if not photo.raw_sidecar:
        return None
    return Photo(photo.where, photo.id, photo.raw, "", [photo.raw_sidecar], True, photo.raw)


def with_present_sidecars(folder: Path, photo: Photo) -> Photo:
    """Looks for the sidecars again, as other programs make and delete them during a long run."""
    bases = (photo.picture, posixpath.splitext(photo.picture)[0])
    usual = [base + ending for base in bases for ending in (SIDECAR, SIDECAR.upper())]
    present = [path for path in (*photo.sidecars, *usual) if os.path.lexists(folder / path)]
    return photo._replace(sidecars=_Listing(present).photo(photo.picture, "", "").sidecars)


def is_named_in_full(photo: Photo, sidecar: str) -> bool:
    """Whether the sidecar is "photo.jpg.xmp", as opposed to "photo.xmp"."""
    return folded(sidecar) == folded(photo.picture + SIDECAR)


def written_sidecars(photo: Photo) -> list[str]:
    """A sidecar that two pictures share is only read, or each would get the other's keywords."""
    return [one for one in photo.sidecars if is_named_in_full(photo, one) or not photo.shares_stem]


def read_photos(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    """Yields the pictures, and then names every file that none of them uses."""
    photos = photos_among(tree, paths)
    yield from photos
    used = {path for photo in photos for path in photo.files}
    for path in paths:
        if path not in used:
            yield Rejection(tree.short(path).encode(errors="replace").decode(), _why_unused(path))


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def _folded_stem(path: str) -> str:
    return folded(posixpath.splitext(path)[0])


def _is_developed(path: str) -> bool:
    return path.casefold().endswith(PICTURE_SUFFIXES)


def _is_picture(path: str) -> bool:
    return _is_developed(path) or is_raw(path)


def _why_unused(path: str) -> str:
    if UNSTORABLE.search(path):
        return "Its name is not UTF-8. Rename it."
    if path.casefold().endswith((*ARTICLES, SIDECAR)):
        return "No picture takes its text or metadata from this file."
    if is_raw(path):
        return "Another raw file has the same name, and stands for the photograph."
    return "It is not a picture, a text or a sidecar."

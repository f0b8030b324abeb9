"""The zip of sidecars that carries a dataset's tags back to the folder that it came from."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Photo
from picturable.formats.datasets.picture_paths import folded
from picturable.formats.datasets.trees import Folder, Tree
from picturable.formats.photos.editing import KeyFunction, KeywordEditor
from picturable.formats.photos.folders import SIDECAR
from picturable.formats.photos.marks import Mark, live, marks_in
from picturable.formats.photos.metadata import read_sidecar
from picturable.formats.photos.records import picture_in
from picturable.formats.photos.sidecars import is_sealed, seal
from picturable.formats.photos.xmp import Packet, Property
from picturable.images import decoding, near_duplicates
from picturable.images.decoding import PICTURE_SUFFIXES
from picturable.images.raw import RAW_SUFFIXES

# Cameras give many pictures one name, so a sidecar also says what its picture looks like.
LIKENESS = Property("picturable", "PictureLikeness")


class Delivery(NamedTuple):
    photo: Photo
    marks: list[Mark]


class _Parcel(NamedTuple):
    """A sidecar of a download."""

    path: str
    likeness: str
    marks: list[Mark]


def for_download(
    sidecar: Packet, keywords: Sequence[str], marks: Sequence[Mark], key: KeyFunction, likeness: str
) -> bytes:
    """Adds the marks to a sidecar. `keywords` are those that its picture came with."""
    was_sealed = is_sealed(sidecar)
    KeywordEditor(sidecar, keywords).write(marks, key)
    sidecar.set(LIKENESS, [likeness])
    if was_sealed:
        seal(sidecar)
    return bytes(sidecar)


def deliveries(
    download: Tree, folder: Path, photos: Sequence[Photo]
) -> Iterator[Delivery | Rejection]:
    """Pairs the sidecars of a download with the pictures that have their names and their looks."""
    paths_by_stem, photos_by_stem = defaultdict(list), defaultdict(list)
    for path in download.names:
        if folded(path).endswith(SIDECAR):
            paths_by_stem[_stem_of(path)].append(path)
    for photo in photos:
        photos_by_stem[_stem_of(photo.picture)].append(photo)
    for stem, paths in paths_by_stem.items():
        parcels = []
        for path in paths:
            try:
                parcels.append(_parcel_at(download, path))
            except Refusal as refusal:
                yield Rejection.of(download.short(path), refusal)
        pairs = _pairs(parcels, folder, photos_by_stem[stem])
        yield from (Delivery(photo, parcel.marks) for parcel, photo in pairs)
        # A picture may have come with two sidecars, of which one is enough.
        used = {(posixpath.dirname(parcel.path), parcel.likeness) for parcel, _ in pairs}
        for path, likeness, _ in parcels:
            if (posixpath.dirname(path), likeness) not in used:
                which = (
                    "of that name is the one that was tagged"
                    if photos_by_stem[stem]
                    else "has that name"
                )
                yield Rejection(download.short(path), f"No picture {which}.")


def _parcel_at(download: Tree, path: str) -> _Parcel:
    packet = read_sidecar(download, path).packet
    if not re.fullmatch("[0-9a-f]+", packet.value(LIKENESS)):
        raise Refusal("It does not say which keywords Picturable added. Download the tags again.")
    return _Parcel(path, packet.value(LIKENESS), live(marks_in(packet)))


def _pairs(
    parcels: Sequence[_Parcel], folder: Path, photos: Sequence[Photo]
) -> list[tuple[_Parcel, Photo]]:
    """An original and its edit look alike, so the pairs whose paths agree best go first."""
    candidates = []
    for photo in photos if parcels else ():
        likenesses, path = _likenesses(folder, photo), (folder.resolve() / photo.picture).as_posix()
        for parcel in parcels:
            distances = (near_duplicates.distance(parcel.likeness, one) for one in likenesses)
            distance = min(distances, default=None)
            if distance is not None and distance <= near_duplicates.MAX_DIFFERENT_BITS:
                is_named_in_full = folded(parcel.path).endswith(folded(Path(path).name) + SIDECAR)
                rank = -_shared_folders(parcel.path, path), not is_named_in_full, distance
                candidates.append((rank, parcel, photo))
    pairs: dict[str, tuple[_Parcel, Photo]] = {}
    used = set()
    for _, parcel, photo in sorted(candidates, key=lambda candidate: candidate[0]):
        if photo.picture not in pairs and parcel.path not in used:
            pairs[photo.picture] = parcel, photo
            used.add(parcel.path)
    return list(pairs.values())


def _likenesses(folder: Path, photo: Photo) -> list[str]:
    """The owner may have turned the picture since. One that cannot be read is like no other."""
    try:
        content = picture_in(Folder(folder), photo.picture)
        small = decoding.decode(decoding.thumbnail_of(content))
    except Refusal:
        return []
    turned = [small, *map(small.transpose, Image.Transpose)]
    return list(map(near_duplicates.perceptual_hash, turned))


def _stem_of(path: str) -> str:
    name = folded(posixpath.basename(path)).removesuffix(SIDECAR)
    return posixpath.splitext(name)[0] if name.endswith(PICTURE_SUFFIXES + RAW_SUFFIXES) else name


def _shared_folders(one: str, other: str) -> int:
    """Counts from the end, as the import may have begun at a higher or a lower folder."""
    folders = (folded(path).split("/")[-2::-1] for path in (one, other))
    return sum(takewhile(bool, map(str.__eq__, *folders)))

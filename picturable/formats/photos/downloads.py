"""The zip of sidecars that carries a dataset's tags back to the folder that it came from."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Photo
from picturable.formats.datasets.picture_paths import folded
from picturable.formats.datasets.trees import Tree
from picturable.formats.photos.editing import KeyFunction, KeywordEditor
from picturable.formats.photos.folders import SIDECAR
from picturable.formats.photos.marks import Mark, live, marks_in
from picturable.formats.photos.metadata import read_sidecar
from picturable.formats.photos.sidecars import SEAL, is_sealed, seal
from picturable.formats.photos.xmp import Packet, Property
from picturable.images import decoding, near_duplicates

# Cameras give many pictures one name, so a sidecar also says what its picture looks like.
LIKENESS = Property("picturable", "PictureLikeness")


class Delivery(NamedTuple):
    photo: Photo
    marks: list[Mark]


def for_download(
    sidecar: Packet, keywords: Sequence[str], marks: Sequence[Mark], key: KeyFunction, likeness: str
) -> bytes:
    """Adds the marks to a sidecar. `keywords` are those that its picture came with."""
    was_sealed = is_sealed(sidecar)
    KeywordEditor(sidecar, keywords).write(marks, key)
    sidecar.set(LIKENESS, [likeness])
    sidecar.remove(SEAL)
    if was_sealed:
        seal(sidecar)
    return bytes(sidecar)


def likeness_of(picture: bytes) -> str:
    return near_duplicates.perceptual_hash(decoding.decode(decoding.thumbnail_of(picture)))


def deliveries(
    download: Tree, folder: Tree, photos: Sequence[Photo]
) -> Iterator[Delivery | Rejection]:
    """Pairs each sidecar of a download with the picture that has its name and its look."""
    by_name = defaultdict(list)
    for photo in photos:
        for base in _bases(photo):
            by_name[posixpath.basename(base)].append(photo)
    served = set()
    for path in (name for name in download.names if folded(name).endswith(SIDECAR)):
        base = folded(path).removesuffix(SIDECAR)
        try:
            packet = read_sidecar(download, path).packet
            photo = _picture_of(base, packet, folder, by_name[posixpath.basename(base)])
        except Refusal as refusal:
            yield Rejection(download.short(path), str(refusal))
            continue
        # A picture may have two sidecars, of which "photo.jpg.xmp" sorts first.
        if photo.picture not in served:
            served.add(photo.picture)
            yield Delivery(photo, live(marks_in(packet)))


def _picture_of(base: str, sidecar: Packet, folder: Tree, namesakes: list[Photo]) -> Photo:
    likeness = sidecar.value(LIKENESS)
    if not re.fullmatch("[0-9a-f]+", likeness):
        raise Refusal("It does not say which keywords Picturable added. Download the tags again.")
    reason = "The folder has no picture of that name."
    for photo in sorted(namesakes, key=lambda one: -_shared_folders(base, one)):
        try:
            if near_duplicates.are_near(likeness, likeness_of(folder.read(photo.picture, "It"))):
                return photo
            reason = f"{photo.where} is not the picture that was tagged."
        except Refusal as refusal:
            reason = f"{photo.where}: {refusal}"
    raise Refusal(reason)


def _bases(photo: Photo) -> tuple[str, str]:
    return folded(photo.picture), posixpath.splitext(folded(photo.picture))[0]


def _shared_folders(base: str, photo: Photo) -> int:
    """Counts from the end, as the import may have begun at a higher or a lower folder."""
    paths = [path.split("/")[-2::-1] for path in (base, folded(photo.picture))]
    return sum(takewhile(bool, map(str.__eq__, *paths)))

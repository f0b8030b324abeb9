"""A zip of XMP sidecars with tags, under their pictures' imported paths."""

import io
import posixpath
from collections.abc import Iterable, Iterator, Sequence

from corpus.models import Item
from corpus.pictures import files as picture_files
from picturable.formats import zips
from picturable.formats.photos.folders import SIDECAR
from picturable.formats.photos.keywords import keywords_in, merge
from picturable.formats.photos.metadata import embedded_metadata
from picturable.formats.photos.xmp import Packet
from picturable.formats.safe_paths import safe_path, stays_inside
from picturable.systems.tag_filter import TagFilter


def zip_of_sidecars(
    tagged: Iterable[tuple[Item, Sequence[str]]], tag_filter: TagFilter, *, with_pictures: bool
) -> Iterator[bytes]:
    """A sidecar that a picture came with keeps its name and its content, and gains the tags."""

    def files() -> Iterator[tuple[str, Iterable[bytes]]]:
        stems: set[str] = set()
        names: set[str] = set()
        for item, tags in tagged:
            path = _path_of(item, stems, names)
            if with_pictures:
                yield path, _original(item)
            for name, sidecar in _sidecars_of(item, path, names).items():
                merge(sidecar, tag_filter.keywords(tags, item.language))
                names.update([path, name])
                yield name, [bytes(sidecar)]

    return zips.stream_zip(files())


def _path_of(item: Item, stems: set[str], names: set[str]) -> str:
    """A photograph keeps its exact path, or its sidecar would not find it."""
    if hasattr(item, "metadata") and stays_inside(item.file_name) and item.file_name not in names:
        stems.add(posixpath.splitext(item.file_name)[0].casefold())
        return item.file_name
    return safe_path(item.file_name or item.external_id, item.picture.extension, stems)


def _sidecars_of(item: Item, path: str, names: set[str]) -> dict[str, Packet]:
    if not hasattr(item, "metadata"):
        picture = io.BytesIO(b"".join(_original(item)))
        return {path + SIDECAR: embedded_metadata(picture).new_sidecar()}
    sidecars = {}
    for ending, xmp in item.metadata.sidecars.items():
        name, sidecar = posixpath.splitext(path)[0] + ending, Packet(xmp.encode())
        if not keywords_in(sidecar):
            merge(sidecar, [(keyword,) for keyword in item.metadata.keywords])
        # Of two pictures that share "photo.xmp", the second gets a copy of its own.
        sidecars[path + SIDECAR if name in names else name] = sidecar
    return sidecars


def _original(item: Item) -> Iterator[bytes]:
    return picture_files.contents(item.picture.file_name("original"))

"""A zip of pictures under their imported paths, with their tags in XMP sidecars."""

import io
import posixpath
from collections.abc import Iterable, Iterator, Sequence

from corpus.models import Item
from corpus.pictures import files as picture_files
from picturable.formats import zips
from picturable.formats.photos.folders import SIDECAR
from picturable.formats.photos.metadata import embedded_metadata
from picturable.formats.photos.writing import merged_sidecar
from picturable.formats.photos.xmp import Packet
from picturable.formats.safe_paths import safe_path
from picturable.systems.tag_filter import TagFilter


def zip_with_sidecars(
    tagged: Iterable[tuple[Item, Sequence[str]]], tag_filter: TagFilter
) -> Iterator[bytes]:
    """A sidecar that a picture came with keeps its name and its content, and gains the tags."""

    def files() -> Iterator[tuple[str, Iterable[bytes]]]:
        taken: set[str] = set()
        for item, tags in tagged:
            path = safe_path(item.file_name or item.external_id, item.picture.extension, taken)
            picture = b"".join(picture_files.contents(item.picture.file_name("original")))
            yield path, [picture]
            embedded = embedded_metadata(io.BytesIO(picture))
            keywords = tag_filter.keywords(tags, item.language)
            for name, sidecar in _sidecars_of(item, path).items():
                yield name, [merged_sidecar(embedded, sidecar, keywords)[0]]

    return zips.stream_zip(files())


def _sidecars_of(item: Item, path: str) -> dict[str, Packet | None]:
    stored = item.metadata.sidecars if hasattr(item, "metadata") else {}
    stem = posixpath.splitext(path)[0]
    imported = {stem + ending: Packet(xmp.encode()) for ending, xmp in stored.items()}
    return {**imported} or {path + SIDECAR: None}

"""A zip of XMP sidecars with tags, under their pictures' imported paths."""

import io
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Count

from corpus.models import Dataset, Item
from corpus.pictures import files as picture_files
from picturable.formats import zips
from picturable.formats.photos.downloads import for_download
from picturable.formats.photos.embedded import Embedded, read_embedded
from picturable.formats.photos.folders import SIDECAR
from picturable.formats.photos.keywords import folded
from picturable.formats.photos.marks import Mark
from picturable.formats.photos.sidecars import marks_if_ours, new_sidecar
from picturable.formats.photos.xmp import Packet
from picturable.formats.safe_paths import safe_path, stays_inside
from picturable.images import decoding, near_duplicates
from picturable.systems.base import Tag
from picturable.systems.tag_filter import TagFilter
from tagging.corrections.history import Corrector
from tagging.corrections.rejections import Verdicts
from tagging.marks import marks_for
from tagging.models import CorrectedItem, Correction


class Suggested(NamedTuple):
    item: Item
    system: str
    tags: Sequence[Tag]
    corrections: Sequence[Correction]


def zip_of_sidecars(
    dataset: Dataset, items: Iterable[Suggested], tag_filter: TagFilter, *, with_pictures: bool
) -> Iterator[bytes]:
    """A sidecar that a picture came with keeps its name and its content, and gains the tags.

    All files lie in a folder of their own, so that unpacking them replaces none of the user's.
    """
    top, marker = f"{dataset.name}-from-picturable", Marker(dataset, tag_filter)

    def files() -> Iterator[tuple[str, Iterable[bytes]]]:
        stems: set[str] = set()
        names: set[str] = set()
        for suggested in items:
            item, marks = suggested.item, marker.marks_of(suggested)
            path = _path_of(item, stems, names)
            likeness = item.picture.likeness or _likeness(item)
            keywords = item.metadata.keywords if hasattr(item, "metadata") else []
            if with_pictures:
                yield f"{top}/{path}", _original(item)
            for name, sidecar in _sidecars_of(item, path, names).items():
                names.update([path, name])
                yield f"{top}/{name}", [for_download(sidecar, keywords, marks, item.key, likeness)]

    return zips.stream_zip(files())


class Marker:
    """Makes the marks for a dataset's pictures."""

    def __init__(self, dataset: Dataset, tag_filter: TagFilter) -> None:
        self._tag_filter = tag_filter
        shared = Item.objects.filter(
            picture__pixels__in=dataset.all_items.values("picture__pixels")
        )
        repeated = shared.order_by().values("picture__pixels").annotate(count=Count("pk"))
        pixels = repeated.filter(count__gt=1).values("picture__pixels")
        # By the pixels that several items have, the corrections of all those items.
        self._of_twins = defaultdict(set)
        targets = CorrectedItem.objects.filter(item__picture__pixels__in=pixels)
        for digest, correction in targets.values_list("item__picture__pixels", "correction"):
            self._of_twins[digest].add(correction)

    def marks_of(self, suggested: Suggested, caption: str = "") -> list[Mark]:
        """A tag counts as checked if a person checked its picture, or added the tag.

        A tag is left out if someone has rejected it for a copy, in this dataset or another.
        """
        item, system, suggestions, corrections = suggested
        corrector, pixels = Corrector(item.language, self._tag_filter), item.picture.pixels
        tags = corrector.corrected([tag.text for tag in suggestions], corrections)
        chosen = set(map(folded, corrector.chosen(corrections)))
        checked = [tag for tag in tags if folded(tag) in chosen]
        own = [correction.pk for correction in corrections]
        if self._of_twins[pixels].difference(own):
            verdicts, last = Verdicts(pixels), max(own, default=0)
            allowed = verdicts.allowed(tags)
            tags = [
                tag
                for tag in tags
                if (not verdicts.withdrawn(tag, last) if tag in checked else tag in allowed)
            ]
        return marks_for(
            tags,
            suggestions,
            system,
            tag_filter=self._tag_filter,
            language=item.language,
            caption=caption,
            chosen=checked,
        )


def _path_of(item: Item, stems: set[str], names: set[str]) -> str:
    """A photograph keeps its exact path, or its sidecar would not find it."""
    if hasattr(item, "metadata") and stays_inside(item.file_name) and item.file_name not in names:
        stems.add(posixpath.splitext(item.file_name)[0].casefold())
        return item.file_name
    return safe_path(item.file_name or item.external_id, item.picture.extension, stems)


def _sidecars_of(item: Item, path: str, names: set[str]) -> dict[str, Packet]:
    if not hasattr(item, "metadata"):
        return {path + SIDECAR: new_sidecar(_embedded(item), None, [])}
    sidecars = {}
    for ending, xmp in item.metadata.sidecars.items():
        name, sidecar = posixpath.splitext(path)[0] + ending, Packet(xmp.encode())
        # An import from before there were marks stored a sidecar that lacks the EXIF and IPTC.
        if name == path + SIDECAR and not sidecar.properties("picturable"):
            picture = _embedded(item)
            if (marks := marks_if_ours(xmp.encode(), sidecar, picture)) is not None:
                sidecar = new_sidecar(picture, None, marks)
        # Of two pictures that share "photo.xmp", the second gets a copy of its own.
        sidecars[path + SIDECAR if name in names else name] = sidecar
    return sidecars


def _likeness(item: Item) -> str:
    return near_duplicates.perceptual_hash(decoding.decode(b"".join(_original(item))))


def _embedded(item: Item) -> Embedded:
    return read_embedded(io.BytesIO(b"".join(_original(item))))


def _original(item: Item) -> Iterator[bytes]:
    return picture_files.contents(item.picture.file_name("original"))

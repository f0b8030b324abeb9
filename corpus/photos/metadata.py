"""Storing what photographs' files say, and noticing what their owner has changed in them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.dispatch import Signal

from corpus.models import Dataset, PhotoMetadata
from picturable.formats.datasets.entries import Photo
from picturable.formats.photos.keywords import folded
from picturable.formats.photos.records import PhotoContents

Stamps = Mapping[str, str]

metadata_stored = Signal()
"""This is sent with `dataset`, under its lock, and `changes`: a `KeywordChange` by item id."""


class Reading(NamedTuple):
    photo: Photo
    contents: PhotoContents
    stamps: Stamps = {}
    """Those that the files had before they were read."""
    replaces: int | None = None
    """The item that the photograph had before it was edited."""

    def row_for(self, item_id: int) -> PhotoMetadata:
        keywords = self.contents.keywords
        return PhotoMetadata(
            item_id=item_id,
            keywords=list(keywords.chosen),
            checked=list(keywords.checked),
            deleted=list(keywords.deleted),
            sidecars=self.contents.sidecars,
            sidecar_count=len(self.photo.sidecars) + bool(self.photo.raw_sidecar),
            stamps=self.stamps,
        )


class KeywordChange(NamedTuple):
    added: list[str]
    removed: list[str]
    checked: list[str]
    """Picturable's keywords that the files newly show as checked, by this dataset or another."""

    @classmethod
    def between(cls, old: PhotoMetadata | None, new: PhotoMetadata) -> "KeywordChange":
        if old is None:
            return cls([], new.deleted, new.checked)
        # Keywords that went missing with their sidecar were lost, and not removed.
        kept_its_sidecars = new.sidecar_count >= old.sidecar_count
        removed = _without(old.own_keywords, new.keywords) if kept_its_sidecars else []
        return cls(
            _without(new.own_keywords, old.keywords),
            _without([*removed, *_without(new.deleted, old.deleted)], new.keywords),
            _without(new.checked, old.keywords),
        )

    @property
    def is_by_the_owner(self) -> bool:
        return bool(self.added or self.removed)


def store_metadata(dataset: Dataset, readings: Mapping[int, Reading]) -> None:
    """Takes readings by item id. The caller must hold the dataset's lock."""
    if not readings:
        return
    earlier = PhotoMetadata.objects.in_bulk(readings)
    rows = [reading.row_for(item_id) for item_id, reading in readings.items()]
    for row in rows:
        # After an import, the next sync must read the files again, and still expect them.
        if not row.stamps and row.pk in earlier:
            row.stamps = dict.fromkeys(earlier[row.pk].stamps, "")
    PhotoMetadata.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["item"],
        update_fields=["keywords", "checked", "deleted", "sidecars", "sidecar_count", "stamps"],
    )
    changes = {row.pk: KeywordChange.between(earlier.get(row.pk), row) for row in rows}
    metadata_stored.send(Dataset, dataset=dataset, changes=changes)


def _without(names: Iterable[str], others: Iterable[str]) -> list[str]:
    unwanted = set(map(folded, others))
    return [name for name in dict.fromkeys(names) if folded(name) not in unwanted]

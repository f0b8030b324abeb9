"""Storing what photographs' files say, and noticing what their owner has changed in them."""

import posixpath
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.dispatch import Signal

from corpus.models import Dataset, PhotoMetadata
from picturable.formats.datasets.entries import Photo
from picturable.formats.photos.keywords import folded
from picturable.formats.photos.records import PhotoContents

MIN_KEYWORDS_OF_A_LOSS = 4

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
        keywords, stem = self.contents.keywords, posixpath.splitext(self.photo.picture)[0]
        sidecars = filter(None, [*self.photo.sidecars, self.photo.raw_sidecar])
        return PhotoMetadata(
            item_id=item_id,
            keywords=list(keywords.chosen),
            checked=list(keywords.checked),
            deleted=list(keywords.deleted),
            sidecars=self.contents.sidecars,
            broader=list(keywords.broader),
            sidecar_endings=[path[len(stem) :].casefold() for path in sidecars],
            stamps=self.stamps,
        )


class KeywordChange(NamedTuple):
    added: list[str]
    removed: list[str]
    checked: list[str]
    """Picturable's keywords that the files newly show as checked, by this dataset or another."""

    @classmethod
    def between(cls, old: PhotoMetadata | None, reading: Reading) -> "KeywordChange":
        new, unchecked = reading.row_for(0), reading.contents.keywords.unchecked
        if old is None:
            return cls([], new.deleted, new.checked)
        removed = _without(old.own_keywords, [*new.keywords, *unchecked])
        deleted = _without(new.deleted, old.deleted)
        # Keywords that went missing with their sidecar were lost, and not removed.
        has_lost_sidecar = not set(old.sidecar_endings) <= set(new.sidecar_endings)
        if has_lost_sidecar or len(removed) == len(old.own_keywords) >= MIN_KEYWORDS_OF_A_LOSS:
            removed = []
        # A program that saves its own, older keywords over a file wipes out all of Picturable's.
        # That must not cost a person's checks, which the next write puts back.
        if old.checked and len(deleted) > 1 and not (new.checked or unchecked):
            deleted = []
        return cls(
            _without(new.own_keywords, old.keywords),
            _without([*removed, *deleted], new.keywords),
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
    fields = [field.name for field in PhotoMetadata._meta.concrete_fields if not field.primary_key]
    PhotoMetadata.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["item"], update_fields=fields
    )
    changes = {pk: KeywordChange.between(earlier.get(pk), readings[pk]) for pk in readings}
    metadata_stored.send(Dataset, dataset=dataset, changes=changes)


def _without(names: Iterable[str], others: Iterable[str]) -> list[str]:
    unwanted = set(map(folded, others))
    return [name for name in dict.fromkeys(names) if folded(name) not in unwanted]

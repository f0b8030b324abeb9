"""Comparing a folder with its dataset. Nothing here changes either."""

import hashlib
import os
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from corpus.models import Dataset, Item, PhotoMetadata, Picture
from corpus.photos.identity import fill_in_photographs, may_be_one_path
from corpus.photos.matching import Sighting, is_unedited, matched
from corpus.photos.metadata import KeywordChange, Reading, Stamps
from corpus.pictures import files as picture_files
from jobs.runners import Runner
from picturable.batches import batched
from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Options, Photo
from picturable.formats.datasets.trees import Folder
from picturable.formats.photos.folders import read_photos
from picturable.formats.photos.records import picture_in, sound_contents

PHOTOS_PER_STEP = 32
ITEMS_PER_QUERY = 500


class Listing:
    """A folder's files with their stamps, at one moment."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._tree = folder, Folder(folder)
        self._stamps = stamps_in(folder, self._tree.names)

    @cached_property
    def entries(self) -> list[Photo | Rejection]:
        entries = read_photos(self._tree, self._tree.names, Options())
        return [entry for entry in entries if isinstance(entry, Photo | Rejection)]

    @property
    def photos(self) -> list[Photo]:
        return [entry for entry in self.entries if isinstance(entry, Photo)]

    def stamps_of(self, photo: Photo) -> Stamps:
        return {path: self._stamps[path] for path in photo.files}

    def update(self, stamps: Stamps) -> None:
        """Takes in files that have been written since. A deleted one has an empty stamp."""
        if stamps:
            merged = {**self._stamps, **stamps}
            self._stamps = {path: merged[path] for path in sorted(merged) if stamps.get(path) != ""}

    def digest_with(self, state: Hashable) -> str:
        content = "\0".join([repr(state), *self._stamps, *self._stamps.values()])
        return hashlib.sha256(content.encode(errors="surrogateescape")).hexdigest()


def stamps_in(folder: Path, paths: Iterable[str]) -> Stamps:
    """Photo software may keep a file's size and date, but not the time of its last change."""
    stamps, start = {}, f"{folder}{os.sep}"
    for path in paths:
        try:
            status = os.stat(start + path)  # noqa: PTH116 (a Path takes longer than the call)
            stamps[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        except OSError:
            stamps[path] = ""
    return stamps


@dataclass
class Differences:
    new: list[Reading] = field(default_factory=list)
    """The photographs that need an item, because they are new or have been edited."""
    known: dict[int, Reading] = field(default_factory=dict)
    """By item id, those whose files have moved, come back or changed in some other way."""
    gone: list[int] = field(default_factory=list)
    passed_over: list[Rejection] = field(default_factory=list)
    has_unread: bool = False
    """Whether a photograph could not be read. Any item that it has stays as it is."""
    counts: dict[str, int] = field(
        default_factory=lambda: dict.fromkeys(["added", "moved", "changed", "gone", "unchanged"], 0)
    )


def compare(
    listing: Listing, dataset: Dataset | None, options: Options, runner: Runner, *, is_first: bool
) -> Differences:
    """After the first sync, a photograph that was uploaded later is not expected in the folder."""
    differences = Differences()
    differences.passed_over = [one for one in listing.entries if isinstance(one, Rejection)]
    rows = PhotoMetadata.objects.filter(item__dataset=dataset).order_by("item")
    open_ids, to_read = _sorted_by_stamps(listing, rows.values_list(*_STAMP_FIELDS), differences)
    fill_in_photographs(dataset)
    stored = Item.objects.select_related("picture", "metadata").defer("metadata__sidecars")
    unmatched = {
        item.pk: item
        for ids in batched(open_ids, ITEMS_PER_QUERY)
        for item in stored.filter(pk__in=ids).order_by("pk")
    }
    sightings = _sightings(listing, to_read, unmatched, options, runner, differences)
    for sighting, item in matched(sightings, unmatched):
        differences.counts[_note(sighting, item, differences)] += 1
    differences.gone = [
        item.pk
        for item in unmatched.values()
        if not item.is_retired and (is_first or item.metadata.stamps)
    ]
    differences.counts["gone"] = len(differences.gone)
    return differences


_STAMP_FIELDS = ("item", "item__file_name", "item__is_retired", "stamps")


def _sorted_by_stamps(
    listing: Listing, rows: Iterable[tuple[int, str, bool, Stamps]], differences: Differences
) -> tuple[list[int], list[Photo]]:
    """Returns the items and the photographs that are not plainly unchanged."""
    photos, open_ids = {photo.picture: photo for photo in listing.photos}, []
    for item_id, path, is_retired, stamps in rows:
        if not is_retired and path in photos and listing.stamps_of(photos[path]) == stamps:
            differences.counts["unchanged"] += 1
            del photos[path]
        else:
            open_ids.append(item_id)
    return open_ids, list(photos.values())


def _sightings(
    listing: Listing,
    photos: Sequence[Photo],
    unmatched: dict[int, Item],
    options: Options,
    runner: Runner,
    differences: Differences,
) -> list[Sighting]:
    at_path = {item.file_name: item for item in unmatched.values() if not item.is_retired}

    def task(photo: Photo) -> tuple[Photo, Stamps, Picture | None]:
        item, stamps = at_path.get(photo.picture), listing.stamps_of(photo)
        is_same = item and item.metadata.stamps.get(photo.picture) == stamps[photo.picture]
        return photo, stamps, item.picture if item and is_same else None

    work, sightings = partial(_look_at, listing.folder, options), []
    steps = list(batched(map(task, photos), PHOTOS_PER_STEP))
    for result in (one for results in runner.map(work, steps, "Reading") for one in results):
        if isinstance(result, Sighting):
            sightings.append(result)
        else:
            differences.passed_over.append(result)
            differences.has_unread = True
            if item := at_path.get(result.where):
                del unmatched[item.pk]
    return sightings


def _look_at(
    folder: Path, options: Options, tasks: list[tuple[Photo, Stamps, Picture | None]]
) -> list[Sighting | Rejection]:
    tree, results = Folder(folder), list[Sighting | Rejection]()
    for photo, stamps, picture in tasks:
        try:
            reading = Reading(photo, sound_contents(tree, photo, options), stamps)
            seen = picture or picture_files.described(picture_in(tree, photo.picture))
            results.append(Sighting(reading, seen))
        except Refusal as refusal:
            results.append(Rejection.of(photo.where, refusal))
    return results


def _note(sighting: Sighting, item: Item | None, differences: Differences) -> str:
    """Returns the name of the count that the photograph belongs to."""
    reading = sighting.reading
    if item is None:
        differences.new.append(reading)
        return "added"
    if not is_unedited(item, sighting):
        differences.new.append(reading._replace(replaces=item.pk))
        return "added" if item.is_retired else "changed"
    differences.known[item.pk] = reading
    if item.is_retired:
        return "added"
    is_as_imported = not item.metadata.stamps and may_be_one_path(item.file_name, sighting.path)
    if item.file_name != sighting.path and not is_as_imported:
        return "moved"
    change = KeywordChange.between(item.metadata, reading)
    return "changed" if change.is_by_the_owner else "unchanged"

"""Writing a dataset's tags into the files of its folder."""

from collections.abc import Sequence
from functools import cached_property

from django.db import transaction

from corpus.models import Dataset, SyncedFolder
from corpus.photos.comparison import Listing, stamps_in
from corpus.photos.identity import texts_of
from corpus.photos.metadata import Reading, Stamps, store_metadata
from corpus.photos.updating import options_of
from jobs.runners import Runner
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.formats.datasets.entries import Photo
from picturable.formats.datasets.trees import Folder
from picturable.formats.photos.folders import with_present_sidecars
from picturable.formats.photos.records import sound_contents
from picturable.formats.photos.writing import KeywordWriter, Outcome
from tagging.corrections import rejections
from tagging.corrections.history import corrections_by_item, tag_filter_for
from tagging.corrections.results import tagged_items
from tagging.models import ItemTags
from tagging.sidecars import Marker, Suggested

PICTURES_PER_STEP = 20


def write_tags(
    dataset: Dataset, folder: SyncedFolder, listing: Listing, writer: KeywordWriter, runner: Runner
) -> tuple[int, Stamps]:
    """Returns the number of pictures whose files changed, and those files' new stamps."""
    writing = _Writing(dataset, folder, listing, writer)
    rows = tagged_items(dataset).filter(item__metadata__isnull=False)
    ids = rows.exclude(written_to=writing.target).values_list("pk", flat=True)
    steps = list(batched(ids, PICTURES_PER_STEP))
    if steps:
        rejections.prepare()
        photos = {photo.picture: photo for photo in listing.photos}
        for item_ids in runner.counted(iter(steps), len(steps), "Writing"):
            writing.write(item_ids, photos)
    return writing.count, writing.stamps


class _Writing:
    def __init__(
        self, dataset: Dataset, folder: SyncedFolder, listing: Listing, writer: KeywordWriter
    ) -> None:
        self._dataset, self._listing, self._writer = dataset, listing, writer
        self._tree, self._options = Folder(listing.folder), options_of(folder)
        self.target = "picture" if folder.embeds else "sidecar"
        self.count, self.stamps = 0, dict[str, str]()

    @cached_property
    def _marker(self) -> Marker:
        return Marker(self._dataset, tag_filter_for(self._dataset))

    def write(self, item_ids: Sequence[int], photos: dict[str, Photo]) -> None:
        rows = list(
            ItemTags.objects.filter(item__in=item_ids).select_related(
                "item__picture", "item__metadata"
            )
        )
        corrections = corrections_by_item(self._dataset, item_ids)
        readings = {}
        for row in rows:
            item, photo = row.item, photos.get(row.item.file_name)
            # The dataset must know of every edit in the files, as it replaces checked keywords too.
            before = self._read(photo) if photo else None
            if photo is None or before is None or before.stamps != item.metadata.stamps:
                continue
            suggested = Suggested(item, row.system, row.suggested, corrections[row.pk])
            marks = self._marker.marks_of(suggested, before.contents.own_caption)
            outcome = self._writer.write(photo, marks, item.key, are_all=True)
            self.count += outcome == Outcome.CHANGED
            after = self._read(photo) if outcome == Outcome.CHANGED else before
            if (
                outcome != Outcome.FAILED
                and after
                and texts_of(after.contents.record) == texts_of(item)
            ):
                readings[row.pk] = after
                self.stamps |= dict.fromkeys(before.stamps, "") | dict(after.stamps)
        if not self._writer.is_dry_run:
            self._note_written(readings, rows)

    def _read(self, photo: Photo) -> Reading | None:
        """A photograph that cannot be read has been passed over, or will be by the next sync."""
        photo = with_present_sidecars(self._listing.folder, photo)
        stamps = stamps_in(self._listing.folder, photo.files)
        try:
            return Reading(photo, sound_contents(self._tree, photo, self._options), stamps)
        except Refusal:
            return None

    @transaction.atomic
    def _note_written(self, readings: dict[int, Reading], rows: list[ItemTags]) -> None:
        """A picture that someone has corrected meanwhile is written again by the next sync."""
        self._dataset.lock()
        stored = ItemTags.objects.filter(item__in=readings)
        times = dict(stored.values_list("item", "changed_at"))
        store_metadata(self._dataset, readings)
        tags = dict(stored.values_list("item", "tags"))
        done = [
            row.pk
            for row in rows
            if times.get(row.pk) == row.changed_at and tags[row.pk] == row.tags
        ]
        stored.filter(item__in=done).update(written_to=self.target)

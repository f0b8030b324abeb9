"""Bringing a dataset's items into step with its folder."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from corpus.analyses import analysis_stage
from corpus.datasets import surveys
from corpus.datasets.search import indexed_words
from corpus.ingest.jobs import ADDING, start_job
from corpus.ingest.rows import ROWS_PER_STEP
from corpus.models import Dataset, Import, ImportRow, Item, ItemWords, PhotoMetadata, SyncedFolder
from corpus.photos.comparison import Differences, Listing, compare
from corpus.photos.identity import free_id, set_aside, set_retired
from corpus.photos.metadata import Reading, store_metadata
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.runners import Runner
from picturable.batches import batched
from picturable.errors import Conflict, Refusal, Rejection
from picturable.formats.datasets.entries import Options

ADDITION = JobKind(
    "addition",
    (ADDING, analysis_stage(weight=12), Stage("count", "Counting", surveys.survey)),
    quotes_files=True,
)


def options_of(folder: SyncedFolder) -> Options:
    return Options(encoding=folder.encoding, language=folder.language, is_plain_folder=True)


def differences_of(
    listing: Listing, dataset: Dataset | None, options: Options, runner: Runner
) -> Differences:
    """Refuses a folder that cannot be the dataset's, as that of an unmounted disk cannot."""
    tied = SyncedFolder.objects.filter(dataset=dataset).first()
    photos = PhotoMetadata.objects.filter(item__dataset=dataset, item__is_retired=False)
    if dataset and tied and tied.in_step_with == listing.digest_with(dataset.state):
        differences = Differences()
        differences.counts["unchanged"] = tied.report["photographs"]
        differences.passed_over = [Rejection(*row) for row in tied.report["passed_over"]]
        return differences
    if not listing.photos:
        raise Refusal(
            f"{listing.folder} has no pictures, so nothing was changed. Is its disk mounted?"
        )
    differences = compare(listing, dataset, options, runner, is_first=tied is None)
    is_new_place = tied is None or Path(tied.path) != listing.folder
    if is_new_place and 2 * len(differences.gone) > (count := photos.count()):
        its_own = f"Its folder is {tied.path}." if tied else "Give its whole folder."
        raise Refusal(
            f"{listing.folder} lacks {len(differences.gone):,} of the {count:,} photographs of "
            f"{dataset}, so nothing was changed. {its_own} For another, name another dataset."
        )
    return differences


def update(folder: SyncedFolder, differences: Differences, runner: Runner) -> None:
    """Every step leaves each photograph whole, so the next sync finishes an interrupted one."""
    dataset = folder.dataset
    _drop_interrupted_additions(dataset)
    if dataset.is_gaining_items:
        raise Conflict(f"An import is still adding pictures to {dataset}. Try again after it.")
    retirements = dataset.retirements
    for item_ids in batched(differences.known, ROWS_PER_STEP):
        readings = {pk: differences.known[pk] for pk in item_ids}
        with transaction.atomic():
            dataset.lock()
            _store_paths(readings)
            set_retired(dataset, item_ids, is_retired=False)
            store_metadata(dataset, readings)
    for item_ids in batched(differences.gone, ROWS_PER_STEP):
        with transaction.atomic():
            dataset.lock()
            set_aside(dataset, item_ids)
    if differences.new:
        _add(folder, differences, runner)
    elif dataset.retirements != retirements:
        runner.complete(surveys.start_survey(dataset, foreground=True))
    dataset.refresh_from_db()


def _store_paths(readings: Mapping[int, Reading]) -> None:
    """A picture is then found by the words of its new path, and no longer by those of its id."""
    paths = dict(Item.objects.filter(pk__in=readings).values_list("pk", "file_name"))
    moved = {pk: one for pk, one in readings.items() if one.photo.picture != paths[pk]}
    items = [Item(pk=pk, file_name=one.photo.picture) for pk, one in moved.items()]
    Item.objects.bulk_update(items, ["file_name"])
    ItemWords.objects.filter(item__in=moved).delete()
    ItemWords.objects.bulk_create(
        ItemWords(item_id=pk, words=indexed_words(photo.id, one.record.title, one.record.text))
        for pk, (photo, one, *_) in moved.items()
    )


def _drop_interrupted_additions(dataset: Dataset) -> None:
    """Only one sync runs at a time, and its rows would be out of date if they were resumed."""
    for batch in dataset.imports.filter(job__kind=ADDITION.name, rows__reason="").distinct():
        lifecycle.cancel(batch.job_id or 0)
        batch.waiting.delete()


def _add(folder: SyncedFolder, differences: Differences, runner: Runner) -> None:
    dataset, name = folder.dataset, Path(folder.path).name
    options = options_of(folder)
    taken = set(dataset.all_items.values_list("external_id", flat=True))
    batch = dataset.imports.create(
        source_name=name, location=folder.path, is_upload=False, options=asdict(options)
    )
    for readings in batched(sorted(differences.new, key=lambda one: one.photo.picture), 500):
        rows = []
        for photo, _, stamps, replaces in readings:
            item_id = free_id(photo.id, taken)
            taken.add(item_id)
            record = photo._replace(id=item_id)._asdict() | {"stamps": stamps, "replaces": replaces}
            rows.append(ImportRow(batch=batch, where=photo.where, record=record))
        ImportRow.objects.bulk_create(rows)
    runner.complete(start_job(ADDITION, batch, f"Add the new pictures of {name}", foreground=True))
    _note_rejections(batch, differences)


def _note_rejections(batch: Import, differences: Differences) -> None:
    """A file may have changed since it was compared."""
    counted_as = {
        one.photo.where: "changed" if one.replaces else "added" for one in differences.new
    }
    for where, reason in batch.rejected.values_list("where", "reason"):
        differences.passed_over.append(Rejection(where, reason))
        differences.counts[counted_as[where]] -= 1
        differences.has_unread = True

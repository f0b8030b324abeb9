"""The job that imports a source into a dataset, and the ways to start it."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.dispatch import Signal

from accounts.models import User
from common import locks
from corpus.analyses import analysis_stage
from corpus.datasets import surveys
from corpus.datasets.reanalysis import complete_analysis
from corpus.golds.defaults import adopt_imported
from corpus.golds.versions import make_keyword_gold
from corpus.ingest import rows, sources
from corpus.ingest.contents import RowContents
from corpus.ingest.items import PendingItems
from corpus.ingest.rows import ROWS_PER_STEP
from corpus.ingest.warnings import warnings_about
from corpus.models import ADDING_STAGE, HAS_NO_TEXT, READING_STAGE, Dataset, Import, SyncedFolder
from corpus.photos.identity import fill_in_photographs
from corpus.pictures.cleanup import delete_unused_pictures
from jobs import lifecycle
from jobs.execution import stop_if_ended
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.files import open_file
from picturable.formats.datasets.entries import Heading, Options
from picturable.formats.datasets.records import is_address
from picturable.formats.datasets.trees import is_tar
from picturable.names import checked_name

# A row is slow if its page must be parsed or its picture must be downloaded.
SLOW_ROWS_PER_STEP = 10
# Every step opens the archive anew, at a cost that grows with its size.
MAX_STEPS = 300

items_imported = Signal()
"""This signal is sent with `batch`, whose source can still be read. It may be sent twice."""


def _read(job: Job, chunk: None) -> None:
    sources.discard_stale_spools()
    fill_in_photographs(Dataset.of_job(job))
    rows.read_source(job, chunk)


def waiting_rows(job: Job) -> Iterator[list[int]]:
    rows = Import.of_job(job).waiting
    first_record = rows.values_list("record", flat=True).first() or {}
    is_slow = "page" in first_record or is_address(first_record.get("image", ""))
    size = SLOW_ROWS_PER_STEP if is_slow else ROWS_PER_STEP
    return batched(rows.values_list("pk", flat=True), max(size, rows.count() // MAX_STEPS))


def add_items(job: Job, row_ids: list[int]) -> None:
    batch = Import.of_job(job)
    with RowContents(batch, partial(stop_if_ended, job)) as contents:
        for ids in batched(row_ids, ROWS_PER_STEP):
            stop_if_ended(job)
            with PendingItems(batch, ids) as pending:
                for row in pending.rows():
                    try:
                        contents.add_to(pending, row)
                    except Refusal as refusal:
                        pending.reject(row, refusal)
                pending.save()


def _finish(job: Job, chunk: None) -> None:
    batch = Import.of_job(job)
    known_pictures = batch.dataset.all_items.exclude(batch=batch).values("picture")
    batch.repeated = batch.items.filter(picture__in=known_pictures).count()
    warnings = _warnings(batch)
    batch.warning_fields = {warning: field for warning, field in warnings.items() if field}
    batch.save(update_fields=["repeated", "warning_fields"])
    batch.warn(*warnings)
    has_keywords = (
        batch.items.filter(metadata__isnull=False).exclude(metadata__keywords=[]).exists()
    )
    if count := batch.items.filter(HAS_NO_TEXT).count():
        subject = "1 picture has" if count == 1 else f"{count:,} pictures have"
        batch.warn(f"{subject} no text, and can be tagged only by what is seen.")
    complete_analysis(job)
    if has_keywords or SyncedFolder.objects.filter(dataset=batch.dataset).exists():
        make_keyword_gold(batch.dataset)
    items_imported.send(Import, batch=batch)
    adopt_imported(batch)
    surveys.survey(job)
    with locks.stored_files():
        sources.discard(batch)
        delete_unused_pictures()


def _warnings(batch: Import) -> dict[str, str]:
    # Markup that is left in a converted text or in a page's text is what that text is about.
    is_converted = batch.reading.markup or "crawl" in batch.options
    texts = [] if is_converted else batch.items.values_list("title", "text", "caption").iterator()
    advice = "To read it as such, undo this import, and import again with the markup {markup}."
    return warnings_about(texts, batch.items.values_list("language", flat=True), advice)


ADDING = Stage(ADDING_STAGE, "Adding pictures", add_items, waiting_rows, weight=12)
FINISHING = Stage("finish", "Finishing", _finish, weight=2)

IMPORT = JobKind(
    "import",
    (
        Stage(READING_STAGE, "Reading rows", _read, weight=2),
        ADDING,
        analysis_stage(weight=84),
        FINISHING,
    ),
    quotes_files=True,
)


def import_path(path: Path, dataset_name: str, options: Options) -> Job:
    """Starts the import of a local path as a foreground job, which the caller must run.

    Workers cannot be used, because they may not see this machine's files.
    """
    checked_name(dataset_name, "dataset")
    if is_tar(path.name) and not path.is_dir():
        with open_file(path) as file:
            location = sources.store(file, path.name, path.stat().st_size)
        return _import_or_discard(location, path.name, dataset_name, options, foreground=True)
    batch = Import(source_name=path.resolve().name, location=str(path.absolute()), is_upload=False)
    return _start_import(batch, dataset_name, options, foreground=True)


def import_upload(upload: "File[bytes]", dataset_name: str, options: Options, owner: User) -> Job:
    checked_name(dataset_name, "dataset")
    sources.check_upload(upload.size)
    name = upload.name or ""
    location = sources.store(upload, name, upload.size)
    return _import_or_discard(location, name, dataset_name, options, owner=owner)


def import_stored(
    location: str, name: str, dataset_name: str, options: Options, **job_fields: Any
) -> Job:
    batch = Import(source_name=name, location=location, is_upload=True)
    return _start_import(batch, checked_name(dataset_name, "dataset"), options, **job_fields)


def _import_or_discard(location: str, *arguments: Any, **job_fields: Any) -> Job:
    try:
        return import_stored(location, *arguments, **job_fields)
    except Refusal:
        default_storage.delete(location)
        raise


def _start_import(batch: Import, dataset_name: str, options: Options, **job_fields: Any) -> Job:
    # A wrong file is caught before it leaves an empty dataset behind.
    with sources.opened(batch.location, is_stored=batch.is_upload) as tree:
        if all(isinstance(entry, Heading) for entry in rows.entries_of(tree, options)):
            raise Refusal(f"{batch.source_name} has no rows.")
    with transaction.atomic():
        batch.dataset, _ = Dataset.objects.get_or_create(name=dataset_name)
        batch.dataset.lock()
        batch.options = asdict(options)
        batch.save()
        return start_job(
            IMPORT, batch, f"Import {batch.source_name} into {dataset_name}", **job_fields
        )


def start_job(kind: JobKind, batch: Import, title: str, **job_fields: Any) -> Job:
    batch.job = lifecycle.start(
        kind,
        title=title,
        subject=batch.dataset.job_subject,
        arguments={"import": batch.pk},
        result_url=batch.get_absolute_url(),
        **job_fields,
    )
    batch.save()
    return batch.job

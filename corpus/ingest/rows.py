"""Importing files: a source's entries become waiting rows, and each row finds its picture."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from functools import cache, partial
from tempfile import TemporaryFile
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from corpus.crawling.web import Web
from corpus.ingest import items, sources
from corpus.models import Import, ImportRow
from jobs.execution import stop_if_ended
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Asset, Entries, Options, PageLink, Row
from picturable.formats.datasets.layouts import layout_of
from picturable.formats.datasets.records import Record, is_address, record_and_picture
from picturable.formats.datasets.spool import SpoolWriter, spooled
from picturable.formats.datasets.trees import MAX_ENTRIES, MAX_PICTURE_BYTES, Tree
from picturable.formats.pages.items import check_rule, item_of_page
from picturable.formats.pages.sites import ArchivedSite, SavedSite
from picturable.formats.storable import check_storable
from picturable.images.decoding import digest_of

ROWS_PER_STEP = 100
SLOW_ROWS_PER_STEP = 10
# Every step opens the archive anew, at a cost that grows with its size.
MOST_STEPS = 300


def entries_of(tree: Tree, options: Options) -> Entries:
    layout = layout_of(tree)
    return layout.reader(tree, layout.paths, options)


def read_source(job: Job, chunk: None) -> None:
    batch = items.import_of(job)
    batch.rows.all().delete()
    with sources.opened(batch.location, is_stored=batch.is_upload) as tree, TemporaryFile() as file:
        with closing(SpoolWriter(file)) as spool:
            rows = _rows(batch, entries_of(tree, batch.reading), spool)
            for some in batched(rows, ROWS_PER_STEP):
                stop_if_ended(job)
                ImportRow.objects.bulk_create(some)
        if not spool.is_empty:
            default_storage.save(sources.spool_of(batch), File(file))


def waiting_rows(job: Job) -> Iterator[list[int]]:
    rows = items.import_of(job).waiting
    first = rows.values_list("record", flat=True).first() or {}
    size = (
        SLOW_ROWS_PER_STEP
        if "page" in first or is_address(first.get("image", ""))
        else ROWS_PER_STEP
    )
    return batched(rows.values_list("pk", flat=True), max(size, rows.count() // MOST_STEPS))


def add_items(job: Job, row_ids: list[int]) -> None:
    batch = items.import_of(job)
    with _maker(batch, partial(stop_if_ended, job)) as make:
        for some in batched(row_ids, ROWS_PER_STEP):
            stop_if_ended(job)
            items.add_rows(batch, some, make)


def _rows(batch: Import, entries: Entries, spool: SpoolWriter) -> Iterator[ImportRow]:
    first_place: dict[str, str] = {}
    for entry in entries:
        if isinstance(entry, Asset):
            spool.add(entry)
            continue
        if len(first_place) > MAX_ENTRIES:
            raise Refusal(f"The source has over {MAX_ENTRIES:,} rows.")
        where = entry.where.encode(errors="replace").decode()
        try:
            if isinstance(entry, Rejection):
                raise Refusal(entry.reason)
            record = (
                _record(entry, batch.reading, spool) if isinstance(entry, Row) else entry._asdict()
            )
            if record["id"] in first_place:
                raise Refusal(
                    f"The id “{record['id']}” is already used by {first_place[record['id']]}."
                )
            check_storable(record)
            first_place[record["id"]] = where
            yield ImportRow(batch=batch, where=where, record=record)
        except Refusal as refusal:
            yield ImportRow(batch=batch, where=where, reason=str(refusal))


def _record(row: Row, options: Options, spool: SpoolWriter) -> dict[str, Any]:
    record, picture = record_and_picture(row.fields, options.mapping)
    if picture is None:
        return asdict(record) | {"folder": row.folder}
    if len(picture) > MAX_PICTURE_BYTES:
        raise Refusal(f"The picture is over {MAX_PICTURE_BYTES // 10**6} MB.")
    name = f"spool:{digest_of(picture)}"
    spool.add(Asset(name, "", picture))
    return asdict(record) | {"spooled": name}


@contextmanager
def _maker(
    batch: Import, checkpoint: Callable[[], None]
) -> Iterator[Callable[[ImportRow], items.Made]]:
    with ExitStack() as stack:
        # Each is opened only if a row needs it.
        source = cache(
            lambda: stack.enter_context(sources.opened(batch.location, is_stored=batch.is_upload))
        )
        spool = cache(
            lambda: stack.enter_context(sources.opened(sources.spool_of(batch), is_stored=True))
        )
        # The first release's rows do not say where their one listing is.
        listing = cache(lambda: layout_of(source()).paths[0])
        web = Web(checkpoint)

        def make(row: ImportRow) -> items.Made:
            fields = dict(row.record)
            if "page" in fields:
                is_saved = fields["page"].startswith("file:")
                site = SavedSite(source()) if is_saved else ArchivedSite(spool())
                return item_of_page(PageLink(**fields), site, batch.reading)
            name, folder = fields.pop("spooled", None), fields.pop("folder", None)
            record = Record(**fields)
            if name:
                picture = spooled(spool(), name).content
            elif is_address(record.image):
                picture = web.picture(record.image)
            else:
                folder = posixpath.dirname(listing()) if folder is None else folder
                picture = picture_at(source(), folder, record.image)
            check_rule(record.text, picture, batch.reading)
            return record, picture

        yield make


def picture_at(tree: Tree, folder: str, reference: str) -> bytes:
    path = posixpath.join(folder, reference.replace("\\", "/"))
    return tree.read(path, f"The picture “{reference}”")

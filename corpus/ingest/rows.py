"""A source's entries become rows that wait in the database, where any worker can take them."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from tempfile import TemporaryFile
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from corpus.ingest import sources
from corpus.models import Import, ImportRow, Item
from jobs.execution import stop_if_ended
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Asset, Entries, Heading, Options, Row
from picturable.formats.datasets.layouts import layout_of
from picturable.formats.datasets.markup import without_markup
from picturable.formats.datasets.records import (
    IMPORT_FIELDS,
    MEASURED_COLUMNS,
    Record,
    record_and_picture,
)
from picturable.formats.datasets.spool import SpoolFull, SpoolWriter
from picturable.formats.datasets.trees import MAX_ENTRIES, MAX_PICTURE_BYTES, Tree
from picturable.formats.storable import check_storable
from picturable.images.decoding import digest_of

# A step holds the database for as long as it writes its rows, and annotators wait meanwhile.
ROWS_PER_STEP = 50


def entries_of(tree: Tree, options: Options) -> Entries:
    layout = layout_of(tree, options)
    return layout.reader(tree, layout.paths, options)


def read_source(job: Job, chunk: None) -> None:
    batch = Import.of_job(job)
    batch.rows.all().delete()
    with sources.opened(batch.location, is_stored=batch.is_upload) as tree, TemporaryFile() as file:
        layout = layout_of(tree, batch.reading)
        with closing(SpoolWriter(file, lambda: sum(map(tree.packed_size, layout.paths)))) as spool:
            rows = _rows(batch, layout.reader(tree, layout.paths, batch.reading), spool)
            for new_rows in batched(rows, ROWS_PER_STEP):
                stop_if_ended(job)
                ImportRow.objects.bulk_create(new_rows)
        if not spool.is_empty:
            default_storage.save(sources.spool_of(batch), File(file))


def _rows(batch: Import, entries: Entries, spool: SpoolWriter) -> Iterator[ImportRow]:
    first_place_of_id: dict[str, str] = {}
    for entry in entries:
        if isinstance(entry, Asset):
            spool.add(entry)
            continue
        if isinstance(entry, Heading):
            batch.warn(*entry.notes)
            continue
        if len(first_place_of_id) > MAX_ENTRIES:
            raise Refusal(f"The source has over {MAX_ENTRIES:,} rows.")
        where = entry.where.encode(errors="replace").decode()
        try:
            if isinstance(entry, Rejection):
                raise Refusal(entry.reason, field=entry.field)
            record = _record(entry, batch, spool) if isinstance(entry, Row) else entry._asdict()
            if record["id"] in first_place_of_id:
                raise Refusal(
                    f"The id “{record['id']}” is already used by {first_place_of_id[record['id']]}."
                )
            check_storable(record)
            first_place_of_id[record["id"]] = where
            yield ImportRow(batch=batch, where=where, record=record)
        except SpoolFull:
            raise
        except Refusal as refusal:
            yield ImportRow(batch=batch, where=where, reason=str(refusal), field=refusal.field)


def read_row(row: Row, options: Options, items: QuerySet[Item]) -> tuple[Record, bytes | None]:
    """Returns what an import makes of the row, for a dataset that has these items."""
    record, picture = record_and_picture(row.fields, options.mapping)
    is_exported = row.fields.keys() >= {*IMPORT_FIELDS, *MEASURED_COLUMNS}
    # Tags have offsets into an exported text, so a mere guess must not change it.
    if row.is_verbatim or (is_exported and not options.markup):
        return record, picture
    plain = without_markup(record, options.markup)
    as_given = {"title": record.title, "text": record.text, "caption": record.caption}
    is_stored = plain != record and items.filter(external_id=record.id, **as_given).exists()
    return record if is_stored else plain, picture


def _record(row: Row, batch: Import, spool: SpoolWriter) -> dict[str, Any]:
    record, picture = read_row(row, batch.reading, batch.dataset.all_items.all())
    if picture is None:
        return asdict(record) | {"folder": row.folder}
    if len(picture) > MAX_PICTURE_BYTES:
        raise Refusal(f"The picture is over {MAX_PICTURE_BYTES // 10**6} MB.")
    name = f"spool:{digest_of(picture)}"
    spool.add(Asset(name, "", picture))
    return asdict(record) | {"spooled": name}

"""A preview of an upload's first rows, before anything is imported."""

import base64
import codecs
from collections import deque
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Q, QuerySet
from django.utils import timezone

from common.forms import ENCODINGS
from common.labels import with_label
from corpus.ingest import sources
from corpus.ingest.contents import item_of_photo
from corpus.ingest.rows import read_row
from corpus.ingest.warnings import warnings_about
from corpus.models import Import, Item, Upload
from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Asset, Heading, Options, PageLink, Photo, Row
from picturable.formats.datasets.guessing import guess_mapping
from picturable.formats.datasets.layouts import layout_of
from picturable.formats.datasets.picture_paths import PictureFinder
from picturable.formats.datasets.records import (
    Record,
    columns_for,
    is_address,
    public_part,
    with_inner_fields,
)
from picturable.formats.datasets.trees import Tree
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.formats.pages.items import check_rule, items_of_page
from picturable.formats.pages.sites import SavedSite
from picturable.images import decoding
from picturable.text.detection import detect_languages

PREVIEW_ROWS = 6
MAX_ENTRIES_SCANNED = 500
# One undecodable byte or stray quote anywhere fails such a file.
READ_WHOLE = (".csv", ".tsv", ".txt", ".json")
UPLOAD_LIFETIME = timedelta(days=1)


@dataclass
class PreviewRow:
    where: str
    record: Record | None = None
    thumbnail: str = ""
    """The thumbnail as a `data:` URL."""
    digest: str = ""
    problem: str = ""
    language: str = ""


@dataclass
class Preview:
    layout: str
    samples: list[PreviewRow]
    repeats: int
    """How many of the samples the dataset already has under other ids."""
    warnings: list[str]


@dataclass
class Start:
    """A source's first entries."""

    entries: list[Row | PageLink | Photo | Rejection]
    heading: Heading | None

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [with_inner_fields(one.fields) for one in self.entries if isinstance(one, Row)]

    @property
    def columns(self) -> list[str]:
        """The source's column names. Web pages and photographs have none."""
        return list(dict.fromkeys(column for fields in self.rows for column in fields))


def hold(file: "File[bytes]") -> Upload:
    """Stores a file until its import starts, and deletes old uploads that were never imported."""
    for stale in Upload.objects.filter(created_at__lt=timezone.now() - UPLOAD_LIFETIME):
        default_storage.delete(stale.location)
        stale.delete()
    sources.check_upload(file.size)
    name = file.name or ""
    return Upload.objects.create(name=name, location=sources.store(file, name, file.size))


def read_start(upload: Upload, options: Options) -> Start:
    """Reads the first entries, and refuses a listing that the import would refuse whole."""
    with sources.opened(upload.location, is_stored=True) as tree:
        layout = layout_of(tree)
        entries, start = layout.reader(tree, layout.paths, options), Start([], None)
        for entry in islice(entries, MAX_ENTRIES_SCANNED):
            if isinstance(entry, Heading):
                start.heading = start.heading or entry
            elif not isinstance(entry, Asset):
                start.entries.append(entry)
            if len(start.entries) == PREVIEW_ROWS:
                break
        if all(path.casefold().endswith(READ_WHOLE) for path in layout.paths):
            deque(entries, maxlen=0)
        return start


def last_import_of(dataset_name: str) -> Import | None:
    imports = Import.objects.filter(dataset__name=dataset_name, added__gt=0).exclude(location="")
    return imports.order_by("pk").last()


def suggested_settings(upload: Upload, last: Import) -> dict[str, str]:
    """Returns the markup of the last import, and its encoding unless this file is UTF-8."""
    try:
        entries = read_start(upload, Options()).entries
        faults = [entry.field for entry in entries if isinstance(entry, Rejection)]
    except Refusal as refusal:
        faults = [refusal.field]
    # A command may have named the encoding by another of its names.
    offered = {codecs.lookup(name).name: name for name in ENCODINGS}
    encoding = (
        offered.get(codecs.lookup(last.reading.encoding).name) if "encoding" in faults else None
    )
    return {"encoding": encoding or DEFAULT_ENCODING, "markup": last.reading.markup}


def suggested_mapping(start: Start, last: Import | None) -> dict[str, str]:
    """Keeps the choices of the last import, and guesses at the columns that it did not have."""
    if last is None:
        return guess_mapping(start.rows)
    kept = columns_for(start.columns, last.reading.mapping)
    unmapped = last.items.values_list("extra", flat=True).first() or {}
    others = [
        {column: row[column] for column in row if column not in (*kept.values(), *unmapped)}
        for row in start.rows
    ]
    return guess_mapping(others, kept) if "image" in kept else guess_mapping(start.rows)


def preview(upload: Upload, options: Options, dataset_name: str) -> Preview:
    """Shows the first entries as an import with these options reads them."""
    start = read_start(upload, options)
    if start.columns and "image" not in columns_for(start.columns, options.mapping):
        raise Refusal("Choose which of your columns is the image.")
    with sources.opened(upload.location, is_stored=True) as tree:
        items = Item.objects.filter(dataset__name=dataset_name)
        samples = [_preview_row(entry, tree, options, items) for entry in start.entries]
        repeats = sum(
            _is_repeat(sample, items)
            for sample, entry in zip(samples, start.entries, strict=True)
            if isinstance(entry, Row)
        )
        _set_languages(samples, options)
        warnings = [*(start.heading.notes if start.heading else []), *_warnings(samples, options)]
        return Preview(layout_of(tree).label, samples, repeats, warnings)


def _set_languages(samples: list[PreviewRow], options: Options) -> None:
    read = [(sample, sample.record) for sample in samples if sample.record]
    detected = detect_languages([f"{record.title}\n{record.text}" for _, record in read])
    for (sample, record), language in zip(read, detected, strict=True):
        sample.language = record.language or options.language or language


def _warnings(samples: list[PreviewRow], options: Options) -> list[str]:
    records = (sample.record for sample in samples if sample.record and not options.markup)
    warnings = warnings_about(
        ((record.title, record.text, record.caption) for record in records),
        (sample.language for sample in samples if sample.language),
        "If so, choose it.",
    )
    return [with_label(warning, field) for warning, field in warnings.items()]


def _is_repeat(sample: PreviewRow, items: QuerySet[Item]) -> bool:
    if sample.record is None or items.filter(external_id=sample.record.id).exists():
        return False
    address = public_part(sample.record.image)
    same = Q(picture=sample.digest) if sample.digest else Q(picture_url=address)
    return items.filter(same, text=sample.record.text).exists()


def _preview_row(
    entry: Row | PageLink | Photo | Rejection, tree: Tree, options: Options, items: QuerySet[Item]
) -> PreviewRow:
    """Previews one entry. Pictures at URLs, and a WARC's pages, are read only by the import."""
    sample, picture = PreviewRow(entry.where), None
    try:
        if isinstance(entry, Rejection):
            raise Refusal(entry.reason, field=entry.field)
        if isinstance(entry, Row):
            sample.record, picture = read_row(entry, options, items)
            if picture is None and not is_address(sample.record.image):
                with PictureFinder(tree) as finder:
                    picture = finder.read(entry.folder, sample.record.image)
        elif isinstance(entry, Photo):
            contents, picture = item_of_photo(tree, entry, options)
            sample.record = contents.record
        elif entry.page.startswith("file:"):
            sample.record, picture, _ = items_of_page(entry, SavedSite(tree), options)[0]
        if sample.record and picture is not None:
            thumbnail = base64.b64encode(decoding.render(picture).thumbnail).decode()
            sample.thumbnail = f"data:image/jpeg;base64,{thumbnail}"
            sample.digest = decoding.digest_of(picture)
            check_rule(sample.record.text, picture, options)
    except Refusal as refusal:
        sample.problem = with_label(str(refusal), refusal.field)
    return sample

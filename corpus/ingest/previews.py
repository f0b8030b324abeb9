"""A preview of an upload's first rows, before anything is imported."""

import base64
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import islice

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from corpus.ingest import sources
from corpus.ingest.contents import picture_at
from corpus.models import Upload
from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Asset, Options, PageLink, Row
from picturable.formats.datasets.layouts import layout_of
from picturable.formats.datasets.records import (
    Record,
    guess_mapping,
    is_address,
    record_and_picture,
)
from picturable.formats.datasets.trees import Tree
from picturable.formats.pages.items import check_rule, item_of_page
from picturable.formats.pages.sites import SavedSite
from picturable.images import decoding

PREVIEW_ROWS = 6
MAX_ENTRIES_SCANNED = 500
UPLOAD_LIFETIME = timedelta(days=1)


@dataclass
class PreviewRow:
    where: str
    record: Record | None = None
    thumbnail: str = ""
    """The thumbnail as a `data:` URL."""
    problem: str = ""


@dataclass
class Preview:
    layout: str
    columns: list[str] = field(default_factory=list)
    """The source's column names. The list is empty for web pages, which have nothing to map."""
    options: Options = field(default_factory=Options)
    samples: list[PreviewRow] = field(default_factory=list)


def hold(file: "File[bytes]") -> Upload:
    """Stores a file until its import starts, and deletes old uploads that were never imported."""
    for stale in Upload.objects.filter(created_at__lt=timezone.now() - UPLOAD_LIFETIME):
        default_storage.delete(stale.location)
        stale.delete()
    sources.check_upload(file.size)
    name = file.name or ""
    return Upload.objects.create(name=name, location=sources.store(file, name, file.size))


def preview(upload: Upload, options: Options, *, guess: bool) -> Preview:
    with sources.opened(upload.location, is_stored=True) as tree:
        layout = layout_of(tree)
        # The source is read with no mapping, so that the columns do not depend on the choices made.
        scanned = islice(
            layout.reader(tree, layout.paths, replace(options, mapping={})), MAX_ENTRIES_SCANNED
        )
        entries = list(
            islice((entry for entry in scanned if not isinstance(entry, Asset)), PREVIEW_ROWS)
        )
        rows = [entry.fields for entry in entries if isinstance(entry, Row)]
        columns = list(dict.fromkeys(column for fields in rows for column in fields))
        if guess:
            options = replace(options, mapping=guess_mapping(rows) | dict(options.mapping))
        return Preview(
            layout.label,
            columns,
            options,
            [_preview_row(entry, tree, options) for entry in entries],
        )


def _preview_row(entry: Row | PageLink | Rejection, tree: Tree, options: Options) -> PreviewRow:
    """Previews one entry. Pictures at URLs, and a WARC's pages, are read only by the import."""
    sample, picture = PreviewRow(entry.where), None
    try:
        if isinstance(entry, Rejection):
            raise Refusal(entry.reason)
        if isinstance(entry, Row):
            sample.record, picture = record_and_picture(entry.fields, options.mapping)
            if picture is None and not is_address(sample.record.image):
                picture = picture_at(tree, entry.folder, sample.record.image)
        elif entry.page.startswith("file:"):
            sample.record, picture = item_of_page(entry, SavedSite(tree), options)
        if sample.record and picture is not None:
            thumbnail = base64.b64encode(decoding.render(picture).thumbnail).decode()
            sample.thumbnail = f"data:image/jpeg;base64,{thumbnail}"
            check_rule(sample.record.text, picture, options)
    except Refusal as refusal:
        sample.problem = str(refusal)
    return sample

"""A look at an upload's first rows, before anything is imported."""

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

ROWS = 6
ENTRIES_SCANNED = 500
KEPT_FOR = timedelta(days=1)


@dataclass
class PreviewRow:
    where: str
    record: Record | None = None
    thumbnail: str = ""
    """As a data: address."""
    problem: str = ""


@dataclass
class Preview:
    layout: str
    columns: list[str] = field(default_factory=list)
    """Empty for web pages, which have nothing to map."""
    options: Options = field(default_factory=Options)
    samples: list[PreviewRow] = field(default_factory=list)


def hold(file: "File[bytes]") -> Upload:
    """Keeps a file until its import starts, and clears away those that were never started."""
    for stale in Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        default_storage.delete(stale.location)
        stale.delete()
    sources.check_upload(file.size)
    name = file.name or ""
    return Upload.objects.create(name=name, location=sources.store(file, name, file.size))


def preview(upload: Upload, options: Options, *, guess: bool) -> Preview:
    with sources.opened(upload.location, is_stored=True) as tree:
        layout = layout_of(tree)
        # Read with no mapping, so that the columns are the same whatever is chosen.
        found = islice(
            layout.reader(tree, layout.paths, replace(options, mapping={})), ENTRIES_SCANNED
        )
        entries = list(islice((each for each in found if not isinstance(each, Asset)), ROWS))
        rows = [each.fields for each in entries if isinstance(each, Row)]
        columns = list(dict.fromkeys(column for fields in rows for column in fields))
        if guess:
            options = replace(options, mapping=guess_mapping(rows) | dict(options.mapping))
        return Preview(layout.label, columns, options, [_sample(e, tree, options) for e in entries])


def _sample(entry: Row | PageLink | Rejection, tree: Tree, options: Options) -> PreviewRow:
    """Pictures at addresses, and a WARC's pages, are left for the import itself."""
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

"""Reading the record and the picture that a waiting row stands for."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from django.core.files.storage import default_storage

from corpus.crawling.web import Web
from corpus.ingest import sources
from corpus.ingest.items import PendingItems
from corpus.models import Import, ImportRow
from corpus.photos.metadata import Reading
from picturable.errors import Refusal
from picturable.formats.datasets.entries import Options, PageLink, Photo
from picturable.formats.datasets.picture_paths import PictureFinder
from picturable.formats.datasets.records import Record, is_address
from picturable.formats.datasets.spool import read_spooled
from picturable.formats.datasets.trees import Tree
from picturable.formats.pages.items import check_rule, items_of_page
from picturable.formats.pages.sites import ArchivedSite, SavedSite
from picturable.formats.photos.records import PhotoContents, picture_in, sound_contents


class RowContents(ExitStack):
    """Reads the rows of one import.

    The source and the spool (a stored zip of the pages and pictures that were embedded in the
    source) are each opened when a row first needs them.
    """

    def __init__(self, batch: Import, checkpoint: Callable[[], None]) -> None:
        super().__init__()
        self._batch = batch
        self._web = Web(checkpoint)

    def add_to(self, pending: PendingItems, row: ImportRow) -> None:
        fields, options = dict(row.record), self._batch.reading
        if "article" in fields:
            stamps, replaces = fields.pop("stamps", {}), fields.pop("replaces", None)
            photo = Photo(**fields)
            contents, picture = item_of_photo(self._source, photo, options)
            pending.add_photo(row, picture, Reading(photo, contents, stamps, replaces))
        elif "page" in fields:
            is_saved = fields["page"].startswith("file:")
            site = SavedSite(self._source) if is_saved else ArchivedSite(self._spool)
            pending.add_page(row, items_of_page(PageLink(**fields), site, options))
        else:
            pending.add(row, *self._listed(fields))

    def _listed(self, fields: dict[str, Any]) -> tuple[Record, bytes]:
        spooled_name, folder = fields.pop("spooled", None), fields.pop("folder", "")
        record = Record(**fields)
        if spooled_name:
            picture = read_spooled(self._spool, spooled_name).content
        elif is_address(record.image):
            picture = self._web.picture(record.image)
        else:
            picture = self._finder.read(folder, record.image)
        check_rule(record.text, picture, self._batch.reading)
        return record, picture

    @cached_property
    def _source(self) -> Tree:
        batch = self._batch
        return self.enter_context(sources.opened(batch.location, is_stored=batch.is_upload))

    @cached_property
    def _finder(self) -> PictureFinder:
        return self.enter_context(PictureFinder(self._source))

    @cached_property
    def _spool(self) -> Tree:
        location = sources.spool_of(self._batch)
        if not default_storage.exists(location):
            raise Refusal("The import was stopped, and its working copy is gone. Import again.")
        return self.enter_context(sources.opened(location, is_stored=True))


def item_of_photo(tree: Tree, photo: Photo, options: Options) -> tuple[PhotoContents, bytes]:
    contents, picture = sound_contents(tree, photo, options), picture_in(tree, photo.picture)
    check_rule(contents.record.text, picture, options)
    return contents, picture

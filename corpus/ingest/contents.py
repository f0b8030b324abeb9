"""Reading the record and the picture that a waiting row stands for."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from corpus.crawling.web import Web
from corpus.ingest import sources
from corpus.ingest.items import PendingItems
from corpus.models import Import, ImportRow
from picturable.errors import Refusal
from picturable.formats.datasets.entries import Options, PageLink, Photo
from picturable.formats.datasets.picture_paths import PictureFinder
from picturable.formats.datasets.records import Record, is_address
from picturable.formats.datasets.spool import read_spooled
from picturable.formats.datasets.trees import Tree
from picturable.formats.pages.items import check_rule, items_of_page
from picturable.formats.pages.sites import ArchivedSite, SavedSite
from picturable.formats.photos.records import WHERE_TEXT_IS, PhotoContents, read_photo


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
            pending.add(row, *item_of_photo(self._source, Photo(**fields), options))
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
        return self.enter_context(sources.opened(sources.spool_of(self._batch), is_stored=True))


def item_of_photo(
    tree: Tree, photo: Photo, options: Options
) -> tuple[Record, bytes, PhotoContents]:
    contents = read_photo(tree, photo, options)
    if contents.faults or not contents.record.text:
        raise Refusal(" ".join(contents.faults) or f"It has no text. {WHERE_TEXT_IS}")
    picture = tree.read(photo.picture, "The picture")
    check_rule(contents.record.text, picture, options)
    return contents.record, picture, contents

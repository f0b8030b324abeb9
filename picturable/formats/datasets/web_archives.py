"""Web pages as a browser or a crawler saved them: in folders, or in WARC files."""

from collections.abc import Sequence
from typing import Any

from picturable.errors import Refusal
from picturable.formats.datasets.entries import Asset, Entries, Options, PageLink
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES, Tree
from picturable.formats.pages.sites import address_of, id_of

WARC_SUFFIXES = (".warc", ".warc.gz")
REDIRECT_STATUSES = ("301", "302", "303", "307", "308")


def read_saved_pages(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    for path in paths:
        # A browser keeps a page's frames and advertisements in “NAME_files”.
        if "_files/" not in path:
            yield PageLink(tree.short(path), address_of(path), id_of(tree.short(path)))


def read_warcs(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    for path in paths:
        with tree.open(path) as file:
            try:
                for record in ArchiveIterator(file):
                    if record.rec_type in ("response", "resource"):
                        yield from _entries(record, tree.short(path))
            except (ArchiveLoadFailed, EOFError):
                raise Refusal(f"{tree.short(path)} is not a WARC file, or is damaged.") from None


def _entries(record: Any, name: str) -> Entries:
    address = record.rec_headers.get_header("WARC-Target-URI", "").replace("\0", "")
    headers = record.http_headers or record.rec_headers
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    content_type = headers.get_header("Content-Type", "")
    if status in REDIRECT_STATUSES:
        yield Asset(address, "", b"", headers.get_header("Location", ""))
    elif status == "200" and (
        "html" in content_type or not content_type.startswith(("text/", "video/"))
    ):
        yield Asset(address, content_type, record.content_stream().read(MAX_PICTURE_BYTES + 1))
        if "html" in content_type:
            yield PageLink(f"{name}, {address}", address, id_of(address))

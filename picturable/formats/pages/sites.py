"""Sources of pages and their pictures: saved files and web archives."""

import hashlib
import posixpath
from contextlib import suppress
from typing import Protocol
from urllib.parse import quote, unquote, urljoin, urlsplit

from picturable.errors import Refusal
from picturable.formats.datasets.entries import Asset
from picturable.formats.datasets.records import MAX_ID_LENGTH
from picturable.formats.datasets.spool import read_spooled
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES, Tree

MAX_PAGE_BYTES = 20_000_000
MAX_REDIRECTS = 5


class Site(Protocol):
    def page(self, address: str) -> Asset:
        """Returns the page, whose `address` is the final address after any redirects."""

    def picture(self, address: str, page: str) -> bytes: ...


class SavedSite:
    """A site saved as files, with addresses made by `address_of`. It never uses the network."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def page(self, address: str) -> Asset:
        return Asset(address, "", self._tree.read(_path(address), "The page", MAX_PAGE_BYTES))

    def picture(self, address: str, page: str) -> bytes:
        """Finds a picture among the saved files.

        The site's root may be any folder above the page, and wget adds a folder named for the host.
        A browser keeps pictures in a folder named for the page.
        """
        path, host = _path(address), urlsplit(address).netloc
        folders = _path(page).split("/")[:-1]
        tails = (path, posixpath.join(_path(f"/{host}"), path))
        candidates = [
            posixpath.join(*folders[:depth], tail)
            for depth in range(len(folders) + 1)
            for tail in tails
        ]
        own_folder = f"{posixpath.splitext(_path(page))[0]}_files"
        for candidate in (*candidates, posixpath.join(own_folder, posixpath.basename(path))):
            with suppress(OSError, ValueError), self._tree.open(candidate):
                return self._tree.read(candidate, "The picture")
        raise Refusal(f"The picture {unquote(address).removeprefix('file://')} was not saved.")


class ArchivedSite:
    def __init__(self, spool: Tree) -> None:
        self._spool = spool

    def page(self, address: str) -> Asset:
        return self._follow_redirects(address, MAX_PAGE_BYTES)

    def picture(self, address: str, page: str) -> bytes:
        return self._follow_redirects(address, MAX_PICTURE_BYTES).content

    def _follow_redirects(self, address: str, max_bytes: int) -> Asset:
        for _ in range(MAX_REDIRECTS + 1):
            asset = read_spooled(self._spool, address)
            if len(asset.content) > max_bytes:
                raise Refusal(f"{address} is over {max_bytes // 10**6} MB.")
            if not asset.moved_to:
                return asset
            address = resolve_url(address, asset.moved_to)
        raise Refusal(f"{address} redirects more than {MAX_REDIRECTS} times.")


def address_of(path: str) -> str:
    return f"file:///{quote(path, errors='surrogateescape')}"


def resolve_url(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference.strip())
    except ValueError:
        raise Refusal(f"“{reference[:200]}” is not an address.") from None


def id_of(address: str) -> str:
    """Returns an item id for an address. A long address is cut, and ends in a hash of the whole."""
    if len(address) <= MAX_ID_LENGTH:
        return address
    return f"{address[: MAX_ID_LENGTH - 17]}-{hashlib.sha256(address.encode()).hexdigest()[:16]}"


def _path(address: str) -> str:
    """Returns an address's path relative to the tree's root. No “..” can lead above the root."""
    path = unquote(urlsplit(address).path, errors="surrogateescape").replace("\\", "/")
    return posixpath.normpath(f"/{path}").lstrip("/")

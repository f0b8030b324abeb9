"""The spool: a zip that gives random access to assets from a sequential source such as a WARC."""

import hashlib
import json
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import IO

from picturable.errors import Refusal
from picturable.formats.datasets.entries import Asset
from picturable.formats.datasets.trees import Tree, check_size

# Beyond this size, a spool must keep to the ratio of compression that any archive must.
FREE_BYTES = 100_000_000


class SpoolFull(Refusal):
    """This refuses the whole source, and not only the row that was being read."""


class SpoolWriter:
    def __init__(self, file: IO[bytes], packed: Callable[[], int]) -> None:
        """`packed` measures the files that the assets come from. Most sources spool nothing."""
        self._packed = cache(packed)
        self._zip = zipfile.ZipFile(file, "w")
        self._addresses: set[str] = set()
        self._size = 0

    @property
    def is_empty(self) -> bool:
        return not self._addresses

    def add(self, asset: Asset) -> None:
        """Stores the asset, unless an asset with the same address is already stored."""
        name = _name(asset.address)
        if name not in self._addresses:
            self._addresses.add(name)
            self._size += len(asset.content)
            try:
                check_size(len(self._addresses), self._size, self._packed(), free=FREE_BYTES)
            except Refusal as refusal:
                raise SpoolFull(str(refusal)) from None
            header = json.dumps([asset.content_type, asset.moved_to]).encode()
            self._zip.writestr(name, b"%s\n%s" % (header, asset.content))

    def close(self) -> None:
        self._zip.close()


def read_spooled(spool: Tree, address: str) -> Asset:
    try:
        with spool.open(_name(address)) as file:
            content_type, moved_to = json.loads(file.readline())
            return Asset(address, content_type, file.read(), moved_to)
    except FileNotFoundError:
        raise Refusal(f"The archive does not have {address}.") from None


def _name(address: str) -> str:
    from w3lib.url import canonicalize_url

    with suppress(ValueError):
        address = canonicalize_url(address)
    return hashlib.sha256(address.encode(errors="replace")).hexdigest()

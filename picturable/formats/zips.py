"""A zip that is written as it is sent."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any


def stream_zip(files: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """From each file's name and the parts of its content."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, parts in files:
            with archive.open(name, "w", force_zip64=True) as entry:
                for part in parts:
                    entry.write(part)
                    yield pipe.drain()
    yield pipe.drain()


class _Pipe(io.RawIOBase):
    """A file that cannot seek, so that zipfile writes straight through."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        data, self._written = bytes(self._written), bytearray()
        return data

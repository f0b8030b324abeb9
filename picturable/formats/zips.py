"""Streaming a zip while it is being written."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any


def stream_zip(files: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """Yields the bytes of a zip. `files` gives each file's name and the chunks of its content."""
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, parts in files:
            with archive.open(name, "w", force_zip64=True) as entry:
                for part in parts:
                    entry.write(part)
                    yield pipe.drain()
    yield pipe.drain()


class Pipe(io.RawIOBase):
    """A buffer that cannot seek, which makes zipfile write sequentially."""

    def __init__(self) -> None:
        self._written = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        data, self._written = bytes(self._written), bytearray()
        return data

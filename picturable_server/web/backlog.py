"""The part of a response that has been made, but that its client has not read yet."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Self

import aiohttp
from django.conf import settings

from picturable_server.web import limits
from picturable_server.web.limits import BLOCK_BYTES


class Backlog:
    """A queue of bytes, which goes to disk when it grows."""

    def __init__(self) -> None:
        self.is_whole = False
        self._has_ended = False
        self._taken = self._size = 0
        self._changed = asyncio.Condition()

    def __enter__(self) -> Self:
        self._file = SpooledTemporaryFile(limits.BYTES_IN_MEMORY, dir=str(settings.HOME))
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError):
            self._file.close()

    async def fill(self, blocks: AsyncIterator[bytes]) -> None:
        with suppress(aiohttp.ClientError, OSError):
            async for block in blocks:
                async with self._changed:
                    await self._changed.wait_for(self._has_room)
                    self._file.seek(self._size, os.SEEK_SET)
                    self._size += self._file.write(block)
                    self._changed.notify_all()
            self.is_whole = True
        async with self._changed:
            self._has_ended = True
            self._changed.notify_all()

    def _has_room(self) -> bool:
        if self._size + BLOCK_BYTES < limits.BYTES_IN_MEMORY:
            return True
        return self._size < limits.BYTES_AHEAD and limits.has_room_for(BLOCK_BYTES)

    async def take(self) -> bytes:
        """Returns the next block, or nothing at the end."""
        async with self._changed:
            await self._changed.wait_for(lambda: self._size or self._has_ended)
            try:
                self._file.seek(self._taken)
                block = self._file.read(min(BLOCK_BYTES, self._size - self._taken))
            except OSError:
                self.is_whole = False
                return b""
            self._taken += len(block)
            if self._taken == self._size:
                self._taken = self._size = 0
                self._changed.notify_all()
            return block

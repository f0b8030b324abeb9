"""Passing a request to a server behind the front, and its response back."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import IO

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from picturable_server.web import limits
from picturable_server.web.backlog import BLOCK_BYTES, Backlog
from picturable_server.web.refusals import refusal

BUSY_MESSAGE = "The server is busy with other requests of this kind. Try again shortly."
FAILED_MESSAGE = "The server failed while it worked on this. It may have run out of memory."
# These headers describe one connection, and not the request or the response.
OF_A_CONNECTION = {"connection", "keep-alive", "transfer-encoding", "expect", "upgrade", "te"}


class Relay:
    def __init__(self, socket_path: str, most_waiting: int) -> None:
        self._places = asyncio.Semaphore(most_waiting)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(socket_path, force_close=True, limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        )

    async def close(self) -> None:
        await self._session.close()

    async def answer(self, request: web.Request, body: IO[bytes], size: int) -> web.StreamResponse:
        if self._places.locked():
            return refusal(request, 503, BUSY_MESSAGE)
        await self._places.acquire()
        try:
            reply = await self._ask(request, body, size)
        except BaseException as error:
            self._places.release()
            if isinstance(error, aiohttp.ClientError | OSError):
                return refusal(request, 503, FAILED_MESSAGE)
            raise
        # The place is free once the server behind has finished, however slow the reader is.
        with Backlog() as backlog:
            filling = asyncio.create_task(backlog.fill(reply.content.iter_any()))
            filling.add_done_callback(lambda _: self._places.release())
            try:
                return await _send(request, reply, backlog)
            finally:
                filling.cancel()
                reply.close()

    async def _ask(
        self, request: web.Request, body: IO[bytes], size: int
    ) -> aiohttp.ClientResponse:
        """Waits for a server that is still starting, or starting again."""
        deadline = time.monotonic() + limits.STALL_SECONDS
        while True:
            try:
                return await self._session.request(
                    request.method,
                    URL(f"http://localhost{request.rel_url.raw_path_qs}", encoded=True),
                    headers=_passed_on(request.headers, **{"Content-Length": str(size)}),
                    data=_blocks(body) if size else None,
                    allow_redirects=False,
                )
            except aiohttp.ClientConnectorError:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.1)


async def _send(
    request: web.Request, reply: aiohttp.ClientResponse, backlog: Backlog
) -> web.StreamResponse:
    response = web.StreamResponse(status=reply.status, headers=_passed_on(reply.headers))
    with suppress(TimeoutError, ConnectionError):
        await response.prepare(request)
        while block := await backlog.take():
            async with asyncio.timeout(limits.STALL_SECONDS):
                await response.write(block)
        if backlog.is_whole:
            return response
    # An orderly end would make a part of a file look like all of it.
    if request.transport:
        request.transport.abort()
    return response


def _passed_on(headers: MultiMapping[str], **replaced: str) -> CIMultiDict[str]:
    """Gunicorn would take a header with an underscore, such as SCRIPT_NAME, as the front's word."""
    kept = CIMultiDict(
        (name, value)
        for name, value in headers.items()
        if name.lower() not in OF_A_CONNECTION and "_" not in name
    )
    kept.update(replaced)
    return kept


async def _blocks(body: IO[bytes]) -> AsyncIterator[bytes]:
    while block := body.read(BLOCK_BYTES):
        yield block
        await asyncio.sleep(0)
    # The disk's room is needed for the stored copy.
    body.close()

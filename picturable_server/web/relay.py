"""Passing a request to a server behind the front, and its response back."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, closing, suppress
from typing import IO

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from picturable.tickets import TICKET_HEADER, pause_after
from picturable_server.web import limits
from picturable_server.web.access_log import request_line
from picturable_server.web.backlog import Backlog
from picturable_server.web.refusals import refusal
from picturable_server.web.servers import Server

BUSY_MESSAGE = "The server is busy with other requests of this kind. Try again shortly."
FAILED_MESSAGE = "The server gave no answer. It may have run out of memory, or be starting again."
# These headers describe one connection, and not the request or the response.
OF_A_CONNECTION = {"connection", "keep-alive", "transfer-encoding", "expect", "upgrade", "te"}

# This is nginx's status for the log, as nobody is there to receive it.
CLIENT_HAS_LEFT = 499

Body = bytes | AsyncIterator[bytes] | None

logger = logging.getLogger(__name__)


class Relay:
    """Requests wait here, and not at the server, so that those of clients who left are dropped."""

    def __init__(self, server: Server, folder: str) -> None:
        self._server, self._socket = server, server.socket_in(folder)
        self._requests: list[web.Request] = []
        self._waiting_since: dict[int, float] = {}
        self._turns = asyncio.Semaphore(server.threads)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(self._socket, force_close=True, limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            middlewares=[_without_retry],
        )

    @property
    def is_full(self) -> bool:
        present = [request for request in self._requests if request.transport]
        return len(present) >= self._server.most_waiting

    async def close(self) -> None:
        await self._session.close()

    async def answer(self, request: web.Request, body: IO[bytes], size: int) -> web.StreamResponse:
        """While a job works for the request, the request waits here, where that costs no turn."""
        if self.is_full:
            return refusal(request, 503, BUSY_MESSAGE)
        headers = _passed_on(request.headers, **{"Content-Length": str(size)})
        # A request that may have to be sent again has a small body, if any.
        content = body.read() if size <= limits.BYTES_IN_MEMORY else None
        attempts = 0
        while True:
            outcome = await self._attempt(
                request, headers, _blocks(body) if content is None else content or None
            )
            if not isinstance(outcome, str):
                return outcome
            headers[TICKET_HEADER] = outcome
            await asyncio.sleep(pause_after(attempts))
            attempts += 1

    async def fault(self) -> str | None:
        """Says what keeps the server from answering, if anything does."""
        try:
            _, writer = await asyncio.open_unix_connection(self._socket)
        except OSError:
            return f"The server of {self._server.name} is not running."
        writer.close()
        longest = time.monotonic() - min(self._waiting_since.values(), default=time.monotonic())
        if self.is_full or longest > limits.UNHEALTHY_WAIT_SECONDS:
            return f"The server of {self._server.name} is overloaded or stuck."
        return None

    async def _attempt(
        self, request: web.Request, headers: CIMultiDict[str], body: Body
    ) -> web.StreamResponse | str:
        """Returns the response, or the ticket with which to ask again."""
        # The turn ends once the server behind has finished, however slow the reader is.
        with ExitStack() as turn:
            self._waiting_since[id(request)] = time.monotonic()
            turn.callback(self._waiting_since.pop, id(request), None)
            if not await self._wait_for_turn(request, turn):
                return (
                    refusal(request, 503, BUSY_MESSAGE)
                    if request.transport
                    else web.Response(status=CLIENT_HAS_LEFT)
                )
            try:
                reply = await self._ask(request, headers, body)
            except (aiohttp.ClientError, OSError) as error:
                logger.error("The server of %s gave no answer: %s", self._server.name, error)
                return refusal(request, 503, FAILED_MESSAGE)
            del self._waiting_since[id(request)]
            with Backlog() as backlog, closing(reply):
                if TICKET_HEADER in reply.headers and not isinstance(body, AsyncIterator):
                    return reply.headers[TICKET_HEADER]
                filling = asyncio.create_task(backlog.fill(reply.content.iter_any()))
                filling.add_done_callback(lambda _: turn.close())
                try:
                    return await _send(request, reply, backlog)
                finally:
                    filling.cancel()

    async def _wait_for_turn(self, request: web.Request, turn: ExitStack) -> bool:
        """Returns whether the turn came in time, and while the client was still there."""
        self._requests.append(request)
        turn.callback(self._requests.remove, request)
        try:
            await asyncio.wait_for(self._turns.acquire(), limits.WAIT_SECONDS)
        except TimeoutError:
            return False
        turn.callback(self._turns.release)
        return request.transport is not None

    async def _ask(
        self, request: web.Request, headers: CIMultiDict[str], body: Body
    ) -> aiohttp.ClientResponse:
        """Waits for a server that is still starting, or starting again."""
        deadline = time.monotonic() + limits.STALL_SECONDS
        while True:
            try:
                return await self._session.request(
                    request.method,
                    URL(f"http://localhost{request.rel_url.raw_path_qs}", encoded=True),
                    headers=headers,
                    data=body,
                    allow_redirects=False,
                )
            except aiohttp.ClientConnectorError:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.1)


async def _without_retry(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp repeats a GET after these errors, though it may have killed the server."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientError(error) from error


async def _send(
    request: web.Request, reply: aiohttp.ClientResponse, backlog: Backlog
) -> web.StreamResponse:
    response = web.StreamResponse(status=reply.status, headers=_passed_on(reply.headers))
    if request.version < aiohttp.HttpVersion11:
        # Such a client has no other way to learn that a download has ended.
        response.force_close()
    with suppress(TimeoutError, ConnectionError):
        await response.prepare(request)
        while block := await backlog.take():
            async with asyncio.timeout(limits.STALL_SECONDS):
                await response.write(block)
        if backlog.is_whole:
            return response
    # An orderly end would make a part of a file look like all of it.
    if request.transport:
        logger.warning("The answer to %s was cut short.", request_line(request))
        request.transport.abort()
    return response


def _passed_on(headers: MultiMapping[str], **replaced: str) -> CIMultiDict[str]:
    kept = CIMultiDict(pair for pair in headers.items() if pair[0].lower() not in OF_A_CONNECTION)
    kept.update(replaced)
    return kept


async def _blocks(body: IO[bytes]) -> AsyncIterator[bytes]:
    while block := body.read(limits.BLOCK_BYTES):
        yield block
        await asyncio.sleep(0)
    # The disk's room is needed for the stored copy.
    body.close()

"""A front process. It reads each request whole before any thread works on it."""

import asyncio
import logging
import resource
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from aiohttp import HttpVersion11, web
from django.conf import settings
from django.db import connection
from django.urls import reverse

from common.lanes import Lane
from picturable.wsgi import application
from picturable_server.web import limits
from picturable_server.web.access_log import AccessLog, access_logger
from picturable_server.web.refusals import refusal
from picturable_server.web.relay import BUSY_MESSAGE, Relay
from picturable_server.web.routes import route_of
from picturable_server.web.servers import SERVERS
from picturable_server.web.threads import Threads

NO_ROOM_MESSAGE = "The server's disk has no room for this request. Tell its admin."

logger = logging.getLogger(__name__)


class Refused(Exception):
    """Its arguments are a status and a reason."""


def serve(listener: socket.socket, folder: str) -> None:
    """Answers until SIGTERM. `folder` has the sockets of the servers behind."""

    async def answer_until_stopped() -> None:
        stopped = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
        async with answering(listener, folder):
            await stopped.wait()

    _allow_many_connections()
    asyncio.run(answer_until_stopped())


@asynccontextmanager
async def answering(listener: socket.socket, folder: str) -> AsyncIterator[None]:
    front, app = Front(folder), web.Application()
    app.router.add_route("*", "/{path:(?s:.*)}", front.answer, expect_handler=front.invite_body)
    app.on_cleanup.append(front.close)
    runner = web.AppRunner(
        app,
        access_log=access_logger,
        access_log_class=AccessLog,
        auto_decompress=False,
        keepalive_timeout=limits.STALL_SECONDS,
        shutdown_timeout=3,
    )
    await runner.setup()
    await web.SockSite(runner, listener, backlog=limits.UNACCEPTED_CONNECTIONS).start()
    try:
        yield
    finally:
        await runner.cleanup()


class Front:
    def __init__(self, folder: str) -> None:
        self._relays = {lane: Relay(server, folder) for lane, server in SERVERS.items()}
        self._health_path = reverse("full-health")
        self._threads = {
            Lane.WORK: Threads(application, limits.WORK_THREADS[connection.vendor]),
            Lane.ANNOTATORS: Threads(application, limits.ANNOTATORS_THREADS),
        }

    async def answer(self, request: web.Request) -> web.StreamResponse:
        lane, max_bytes = route_of(request.method, request.path)
        with SpooledTemporaryFile(limits.BYTES_IN_MEMORY, dir=str(settings.HOME)) as body:
            try:
                self._admit(request, lane, max_bytes)
                size = await _receive(request, body, max_bytes)
            except Refused as refused:
                return refusal(request, *refused.args)
            if request.path == self._health_path and (faults := await self._faults()):
                logger.warning("The health check fails. %s", " ".join(faults))
                return web.Response(status=503, text="".join(f"{fault}\n" for fault in faults))
            answerer = self._threads.get(lane) or self._relays[lane]
            return await answerer.answer(request, body, size)

    async def invite_body(self, request: web.Request) -> web.StreamResponse | None:
        """Answers `Expect: 100-continue`, with which a client asks before it sends a large body."""
        try:
            self._admit(request, *route_of(request.method, request.path))
        except Refused as refused:
            return refusal(request, *refused.args)
        if request.version == HttpVersion11 and request.transport:
            request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        return None

    async def close(self, app: web.Application) -> None:
        for relay in self._relays.values():
            await relay.close()

    async def _faults(self) -> list[str]:
        return [fault for relay in self._relays.values() if (fault := await relay.fault())]

    def _admit(self, request: web.Request, lane: Lane, max_bytes: int) -> None:
        declared = request.content_length or 0
        _check_size(declared, max_bytes, still_to_come=declared)
        if lane in self._relays and self._relays[lane].is_full:
            raise Refused(503, BUSY_MESSAGE)


async def _receive(request: web.Request, body: IO[bytes], max_bytes: int) -> int:
    size = 0
    try:
        while not request.content.at_eof():
            async with asyncio.timeout(limits.STALL_SECONDS):
                block = await request.content.readany()
            size += len(block)
            _check_size(size, max_bytes, still_to_come=len(block))
            body.write(block)
        body.seek(0)
    except (TimeoutError, ConnectionError):
        raise Refused(408, "The request stopped arriving. Send it again.") from None
    except OSError:
        raise Refused(503, NO_ROOM_MESSAGE) from None
    return size


def _check_size(size: int, max_bytes: int, still_to_come: int) -> None:
    if size > max_bytes:
        raise Refused(413, f"This request is over {_in_words(max_bytes)}.")
    if size > limits.BYTES_IN_MEMORY and not limits.has_room_for(still_to_come):
        raise Refused(503, NO_ROOM_MESSAGE)


def _in_words(size: int) -> str:
    return f"{size // 10**9} GB" if size >= 10**9 else f"{size / 10**6:g} MB"


def _allow_many_connections() -> None:
    """Each connection is an open file, and a process starts with a limit as low as 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, limits.OPEN_FILES)), hard))

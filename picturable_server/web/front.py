"""A front process. It reads each request whole before any thread works on it."""

import asyncio
import os
import resource
from collections.abc import Awaitable, Callable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from aiohttp import web
from django.conf import settings
from django.db import connection

from common.middleware import OUTAGE_MESSAGE
from picturable.wsgi import application
from picturable_server.web import limits
from picturable_server.web.lanes import Lane, route_of
from picturable_server.web.refusals import refusal
from picturable_server.web.relay import Relay
from picturable_server.web.threads import Threads

Answerer = Callable[[web.Request, IO[bytes], int], Awaitable[web.StreamResponse]]


class TooLarge(Exception):
    pass


async def runner() -> web.AppRunner:
    """Gunicorn calls this in each process."""
    _allow_many_connections()
    relays = {
        lane: Relay(os.environ[limits.socket_variable(lane.name)], most)
        for lane, most in [(Lane.PAGES, limits.WAITING_PAGES), (Lane.MODELS, limits.WAITING_MODELS)]
    }
    answerers: dict[Lane, Answerer] = {
        Lane.WORK: Threads(application, limits.WORK_THREADS[connection.vendor]).answer,
        Lane.ANNOTATORS: Threads(application, limits.PAGE_THREADS).answer,
        **{lane: relay.answer for lane, relay in relays.items()},
    }

    async def handle(request: web.Request) -> web.StreamResponse:
        lane, max_bytes = route_of(request.method, request.path)
        with SpooledTemporaryFile(limits.BYTES_IN_MEMORY, dir=str(settings.HOME)) as body:
            try:
                size = await _receive(request, body, max_bytes)
            except TooLarge:
                return refusal(request, 413, f"This request is over {_in_words(max_bytes)}.")
            except (TimeoutError, ConnectionError):
                return refusal(request, 408, "The request stopped arriving. Send it again.")
            except OSError:
                return refusal(request, 503, OUTAGE_MESSAGE)
            return await answerers[lane](request, body, size)

    async def close(app: web.Application) -> None:
        for relay in relays.values():
            await relay.close()

    app = web.Application()
    app.router.add_route("*", "/{path:(?s:.*)}", handle)
    app.on_cleanup.append(close)
    return web.AppRunner(app, access_log=None, auto_decompress=False, shutdown_timeout=3)


async def _receive(request: web.Request, body: IO[bytes], max_bytes: int) -> int:
    if (request.content_length or 0) > max_bytes:
        raise TooLarge
    size = 0
    while not request.content.at_eof():
        async with asyncio.timeout(limits.STALL_SECONDS):
            block = await request.content.readany()
        if (size := size + len(block)) > max_bytes:
            raise TooLarge
        body.write(block)
    body.seek(0)
    return size


def _in_words(size: int) -> str:
    return f"{size // 10**9} GB" if size >= 10**9 else f"{size / 10**6:g} MB"


def _allow_many_connections() -> None:
    """Each connection is an open file, and a process starts with a limit as low as 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, limits.OPEN_FILES)), hard))

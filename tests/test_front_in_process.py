"""The front's answers to a client that falls silent, and to a server behind it that dies."""

import asyncio
import socket
from contextlib import asynccontextmanager, closing
from tempfile import TemporaryDirectory

import aiohttp
import pytest

from picturable_server.web import front, limits, relay


@pytest.fixture
def behind():
    """Returns the folder in which the front looks for its servers, whose path must be short."""
    with TemporaryDirectory() as folder:
        yield folder


@asynccontextmanager
async def serving(folder):
    listener = socket.create_server(("127.0.0.1", 0))
    async with front.answering(listener, folder), asyncio.timeout(60):
        yield listener.getsockname()[1]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (
            b"POST /api/v1/tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nA",
            [b"408"],
        ),
        (b"GET /api/v1/datasets HTTP/1.1\r\nHost: local", []),
        (b"", []),
    ],
    ids=["in the body", "in the head", "from the start"],
)
def test_a_client_that_falls_silent_is_dropped(behind, monkeypatch, sent, status):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.2)

    async def fall_silent():
        async with serving(behind) as port:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(sent)
            first_line = await reader.readline()
            writer.close()
            return first_line

    assert asyncio.run(fall_silent()).split()[1:2] == status


def test_a_request_that_ends_its_server_is_not_repeated(behind):
    heard = []

    async def die(reader, writer):
        heard.append(await reader.readline())
        writer.transport.abort()

    async def ask():
        server = await asyncio.start_unix_server(die, f"{behind}/pages")
        async with (
            server,
            serving(behind) as port,
            aiohttp.request("GET", f"http://127.0.0.1:{port}/api/v1/runs") as reply,
        ):
            return reply.status, await reply.json()

    assert asyncio.run(ask()) == (503, {"detail": relay.FAILED_MESSAGE})
    assert heard == [b"GET /api/v1/runs HTTP/1.1\r\n"]


def test_a_server_that_takes_a_request_and_hangs_is_unhealthy(behind, monkeypatch):
    monkeypatch.setattr(limits, "UNHEALTHY_WAIT_SECONDS", 0)

    async def ask():
        heard = asyncio.Queue()

        async def hang(reader, writer):
            if await reader.readline():
                await heard.put(writer)

        server = await asyncio.start_unix_server(hang, f"{behind}/pages")
        async with server, serving(behind) as port:
            _, client = await asyncio.open_connection("127.0.0.1", port)
            client.write(b"GET /api/v1/runs HTTP/1.1\r\nHost: localhost\r\n\r\n")
            with closing(client), closing(await heard.get()):
                async with aiohttp.request("GET", f"http://127.0.0.1:{port}/healthz/all") as reply:
                    return await reply.text()

    assert "The server of pages is overloaded or stuck." in asyncio.run(ask())

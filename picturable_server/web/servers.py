"""The servers behind the front. Each is one process, so its threads bound its memory."""

import sys
from typing import NamedTuple

import waitress

from common.lanes import Lane
from picturable_server.web import limits


class Server(NamedTuple):
    name: str
    threads: int
    most_waiting: int
    """With this many requests for the server, a front process answers "busy"."""
    niceness: int

    def socket_in(self, folder: str) -> str:
        return f"{folder}/{self.name}"


# Annotators get the processor first, then people at other pages, and then everything else.
BACKGROUND_NICENESS = 9
SERVERS = {
    Lane.PAGES: Server("pages", threads=4, most_waiting=64, niceness=3),
    Lane.FILES: Server("files", threads=4, most_waiting=64, niceness=BACKGROUND_NICENESS),
    Lane.MODELS: Server("models", threads=1, most_waiting=16, niceness=BACKGROUND_NICENESS),
}


def serve(lane: Lane, folder: str) -> None:
    from picturable.wsgi import application

    waitress.serve(
        application,
        unix_socket=SERVERS[lane].socket_in(folder),
        threads=SERVERS[lane].threads,
        asyncore_use_poll=True,
        # The front has checked the request's size, and keeps what a slow client has yet to read.
        max_request_body_size=sys.maxsize,
        recv_bytes=limits.BLOCK_BYTES,
        outbuf_high_watermark=limits.BYTES_IN_MEMORY,
        trusted_proxy="localhost",
        trusted_proxy_headers={"x-forwarded-proto"},
        clear_untrusted_proxy_headers=False,
    )

"""A line for each request, with nothing in it that would let a reader act as someone else."""

import logging
import re

from aiohttp import web
from aiohttp.abc import AbstractAccessLogger

# One-time links and invitations have their secrets in the path. A mistyped one has most of it.
_SECRET = re.compile(r"[\w-]{32,}")
MAX_PATH_LENGTH = 300

access_logger = logging.getLogger("picturable.access")


def request_line(request: web.BaseRequest) -> str:
    """The query is left out, as it may hold a participant's id or a search."""
    path = _SECRET.sub("…", request.rel_url.raw_path)[:MAX_PATH_LENGTH]
    return f"{request.method} {path}"


class AccessLog(AbstractAccessLogger):
    @property
    def enabled(self) -> bool:
        return self.logger.isEnabledFor(logging.INFO)

    def log(self, request: web.BaseRequest, response: web.StreamResponse, time: float) -> None:
        facts = request.remote, request_line(request), response.status, response.body_length
        self.logger.info("%s %s %s %s bytes %.0f ms", *facts, 1000 * time)

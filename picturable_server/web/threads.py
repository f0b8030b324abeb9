"""Answering a request with Django, in a thread of the front process."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any
from urllib.parse import unquote

from aiohttp import web
from django.core.handlers.wsgi import WSGIHandler

from picturable_server.web import limits

Headers = list[tuple[str, str]]


class Threads:
    """A thread makes the whole response, so that a slow reader does not keep it."""

    def __init__(self, application: WSGIHandler, count: int) -> None:
        self._application = application
        self._pool = ThreadPoolExecutor(count)

    async def answer(self, request: web.Request, body: IO[bytes], size: int) -> web.Response:
        call = self._pool.submit(self._call, _environ(request, body, size))
        status, headers, content = await asyncio.wrap_future(call)
        response = web.Response(status=status, headers=headers, body=content)
        try:
            async with asyncio.timeout(limits.STALL_SECONDS):
                await response.prepare(request)
                await response.write_eof()
        except (TimeoutError, ConnectionError):
            if request.transport:
                request.transport.abort()
        return response

    def _call(self, environ: dict[str, Any]) -> tuple[int, Headers, bytes]:
        headers: Headers = []

        def start_response(status: str, given: Headers, *error: Any) -> Any:
            headers.extend((name, value.strip()) for name, value in given)

        response = self._application(environ, start_response)
        try:
            return response.status_code, headers, b"".join(response)
        finally:
            response.close()


def _environ(request: web.Request, body: IO[bytes], size: int) -> dict[str, Any]:
    environ: dict[str, Any] = {}
    for raw_name, raw_value in request.raw_headers:
        # With an underscore, a client could pose as a header that a proxy has set.
        if b"_" not in raw_name:
            name = f"HTTP_{raw_name.decode('latin-1').upper().replace('-', '_')}"
            value, between = raw_value.decode("latin-1"), "; " if name == "HTTP_COOKIE" else ","
            environ[name] = f"{environ[name]}{between}{value}" if name in environ else value
    target = request.rel_url.raw_path_qs.encode(errors="surrogateescape").decode("latin-1")
    path, _, query = target.partition("?")
    return environ | {
        "REQUEST_METHOD": request.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(path, "latin-1"),
        "QUERY_STRING": query,
        "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", ""),
        "CONTENT_LENGTH": str(size),
        "REMOTE_ADDR": request.remote or "",
        "SERVER_NAME": "localhost",
        "SERVER_PORT": "80",
        "wsgi.url_scheme": "https" if _is_from_a_local_https_proxy(request) else "http",
        "wsgi.input": body,
        "wsgi.errors": sys.stderr,
    }


def _is_from_a_local_https_proxy(request: web.Request) -> bool:
    is_local = request.remote in ("127.0.0.1", "::1")
    return is_local and request.headers.get("X-Forwarded-Proto") == "https"

"""A web server on loopback, for what would otherwise be fetched from the internet."""

import mimetypes
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        path, self.query = unquote(parts.path), dict(parse_qsl(parts.query))
        self.server.calls.append((path, time.monotonic(), self.headers))
        found = self.server.routes.get(path, (404, {}, b""))
        with suppress(ConnectionError):
            if found := found(self) if callable(found) else found:
                self.answer(*(found if isinstance(found, tuple) else (200, {}, found)), path)

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def answer(self, status, headers, content, path):
        content = content.encode() if isinstance(content, str) else content
        kind = mimetypes.guess_type(path)[0] or "text/html"
        self.send_response(status)
        for name, value in {
            "Content-Type": kind,
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def web_server(routes=None):
    """A route is content, (status, headers, content), or a function of the request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.routes, server.calls = routes or {}, []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}"
        server.paths = lambda: [path for path, _, _ in server.calls]
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

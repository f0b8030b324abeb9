"""Django, loaded by the first request. Many installations never ask for a model over HTTP."""

from typing import Any


def application(environ: dict[str, Any], start_response: Any) -> Any:
    from picturable import wsgi

    return wsgi.application(environ, start_response)

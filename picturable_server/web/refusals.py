"""The answers that a front process gives without asking a view."""

import logging

from aiohttp import web
from django.template.loader import render_to_string

from common.middleware import CONTENT_SECURITY_POLICY, RETRY_SECONDS
from picturable_server.web.access_log import request_line

logger = logging.getLogger(__name__)


def refusal(request: web.Request, status: int, reason: str) -> web.Response:
    logger.warning("Refused %s with %s. %s", request_line(request), status, reason)
    headers = {"Content-Security-Policy": CONTENT_SECURITY_POLICY}
    if status == 503:
        headers["Retry-After"] = str(RETRY_SECONDS)
    if request.path.startswith("/api/"):
        return web.json_response({"detail": reason}, status=status, headers=headers)
    page = render_to_string("refusal.html", {"reason": reason, "status": status})
    return web.Response(text=page, content_type="text/html", status=status, headers=headers)

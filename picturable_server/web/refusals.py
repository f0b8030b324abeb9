"""The answers that a front process gives without asking a view."""

from aiohttp import web
from django.template.loader import render_to_string

from common.middleware import CONTENT_SECURITY_POLICY, RETRY_SECONDS


def refusal(request: web.Request, status: int, reason: str) -> web.Response:
    headers = {"Content-Security-Policy": CONTENT_SECURITY_POLICY}
    if status == 503:
        headers["Retry-After"] = str(RETRY_SECONDS)
    if request.path.startswith("/api/"):
        return web.json_response({"detail": reason}, status=status, headers=headers)
    page = render_to_string("refusal.html", {"reason": reason, "status": status})
    return web.Response(text=page, content_type="text/html", status=status, headers=headers)

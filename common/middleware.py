import logging

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext_lazy

from common import outages
from common.labels import with_label
from common.web import View
from picturable.errors import Conflict, Forbidden, NotFound, NoWorker, Refusal, TooMany

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
STATUS_OF_REFUSAL: dict[type[Refusal], int] = {
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    TooMany: 429,
    NoWorker: 503,
}
OUTAGE_MESSAGE = gettext_lazy(
    "The server cannot store or read data just now. What was saved is safe. Try again shortly."
)
HOST_ADVICE = "Its admin can set PICTURABLE_URL to the address at which people reach it."
RETRY_SECONDS = 5

logger = logging.getLogger(__name__)


def status_of(refusal: Refusal) -> int:
    statuses = (status for kind, status in STATUS_OF_REFUSAL.items() if isinstance(refusal, kind))
    return next(statuses, 422)


def explain_unknown_host(get_response: View) -> View:
    """Django's own answer is bare, and its log names a setting that users do not have."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            logger.warning("Refused the host %r. %s", request.headers.get("Host"), HOST_ADVICE)
            message = f"This server does not answer under this name. {HOST_ADVICE}\n"
            return HttpResponseBadRequest(message, "text/plain")
        return get_response(request)

    return middleware


def assume_https_proxy(get_response: View) -> View:
    """Treats a request as HTTPS unless the proxy marks it as plain HTTP.

    Otherwise a proxy that sets no header would cause a redirect loop, and a health check on
    loopback would fail.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.SECURE_PROXY_SSL_HEADER:
            request.META.setdefault(*settings.SECURE_PROXY_SSL_HEADER)
        return get_response(request)

    return middleware


def refuse_nul(get_response: View) -> View:
    """Rejects a query string with a NUL, which is never valid and makes PostgreSQL raise."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "%00" in request.META.get("QUERY_STRING", ""):
            return HttpResponseBadRequest("The address holds a NUL character.", "text/plain")
        return get_response(request)

    return middleware


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    return middleware


class ErrorPageMiddleware(MiddlewareMixin):
    """Renders the error response for a `Refusal` that no view caught, and for an outage."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refusal):
            return refused(request, error)
        if cause := outages.cause_of(error):
            logger.error(cause)
            return _unavailable(request)
        return None


def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    status = status_of(refusal)
    headers = {}
    if status == 503:
        logger.warning("Refused a request with 503. %s", refusal)
        headers["Retry-After"] = RETRY_SECONDS
    if request.path.startswith("/api/"):
        field = {"field": refusal.field} if refusal.field else {}
        return JsonResponse({"detail": str(refusal), **field}, status=status, headers=headers)
    context = {
        "reason": with_label(str(refusal), refusal.field),
        "status": status,
    }
    page = render_to_string("refusal.html", context, request)
    return HttpResponse(page, status=status, headers=headers)


def _unavailable(request: HttpRequest) -> HttpResponse:
    headers = {"Retry-After": RETRY_SECONDS}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": OUTAGE_MESSAGE}, status=503, headers=headers)
    # Only a GET is offered a link to try again, because a link cannot repeat a POST.
    again = request.build_absolute_uri() if request.method == "GET" else None
    # The page is rendered without the request, because loading its user needs the database.
    page = render_to_string(
        "refusal.html", {"reason": OUTAGE_MESSAGE, "status": 503, "again": again}
    )
    return HttpResponse(page, status=503, headers=headers)

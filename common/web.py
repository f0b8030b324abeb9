"""Helpers for views."""

from collections.abc import Callable, Iterable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

View = Callable[[HttpRequest], HttpResponse]


def public_address(request: HttpRequest, path: str) -> str:
    """Returns the absolute URL of `path`, for a link that is sent to someone else."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def attachment(parts: Iterable[bytes], filename: str, content_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, filename)
    return StreamingHttpResponse(parts, content_type, headers={"Content-Disposition": disposition})


def download(lines: Iterable[str], filename: str) -> StreamingHttpResponse:
    kind = "text/csv" if filename.endswith(".csv") else "text/plain"
    return attachment((line.encode() for line in lines), filename, f"{kind}; charset=utf-8")


def ids_in(values: Iterable[str]) -> list[int]:
    """Returns the values that can be a row's id."""
    return [int(value) for value in values if value.isdecimal() and len(value) < 18]

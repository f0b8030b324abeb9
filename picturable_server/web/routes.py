"""Finding a request's lane and size limit, from what its view has declared."""

from functools import lru_cache
from typing import NamedTuple

from django.conf import settings
from django.urls import Resolver404, resolve

from common.lanes import Declaration, Lane, declaration_of
from picturable_server.api import API_VIEWS

MAX_ANSWER_BYTES = 2_500_000


class Route(NamedTuple):
    lane: Lane
    max_bytes: int


def route_of(method: str, path: str) -> Route:
    # Waitress reads several slashes at the start as one.
    declared = _declaration_at("/" + path.lstrip("/"))
    lane = declared.post if method == "POST" else declared.get
    if lane in (Lane.WORK, Lane.ANNOTATORS):
        return Route(lane, MAX_ANSWER_BYTES)
    return Route(lane, declared.file_bytes + settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


@lru_cache(maxsize=256)
def _declaration_at(path: str) -> Declaration:
    if path.startswith(settings.STATIC_URL):
        return Declaration(Lane.ANNOTATORS, Lane.ANNOTATORS)
    try:
        match = resolve(path)
    except Resolver404:
        return Declaration()
    return declaration_of(API_VIEWS.get(match.view_name, match.func))

"""Where each request is answered, and how large it may be."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from django.conf import settings
from django.urls import Resolver404, resolve

from annotation.tag_files.jobs import MAX_FILE_BYTES
from corpus.ingest.sources import MAX_UPLOAD_BYTES
from picturable.formats import answer_files
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES


class Lane(Enum):
    WORK = auto()
    """Claims and answers, in the front process."""
    ANNOTATORS = auto()
    """The other pages and files that annotators need, in the front process."""
    PAGES = auto()
    MODELS = auto()
    """Whatever analyses a text, decodes a picture, loads a model, or may take minutes."""


class Route(NamedTuple):
    lane: Lane
    max_bytes: int


MAX_ANSWER_BYTES = 2_500_000

WORK_VIEWS = {"api:next", "api:submit", "api:skip"}
ANNOTATORS_VIEWS = {
    *(
        "home",
        "health",
        "full-health",
        "translations",
        "picture",
        "thumbnail",
        "account",
        "invitation",
        "crowd",
    ),
    *("sign-in", "sign-in-link", "sign-out", "come-back-link", "password-link"),
    *("my-work", "tag", "completion", "consent", "questions-before", "questions-after"),
    *("practice", "practice-feedback", "api:practice", "ended", "withdraw"),
}
MODEL_VIEWS = {"preview", "api:leaderboard", "leaderboard-file", "export-scores", "api:freeze"}
MODEL_POSTS = {"suggest-synonyms", "api:tag", "try", "illustrate", "submit", "api:submissions"}
FILE_LIMITS = {
    **dict.fromkeys(["import", "api:imports", "knowledge"], MAX_UPLOAD_BYTES),
    **dict.fromkeys(["try", "api:tag"], MAX_PICTURE_BYTES),
    **dict.fromkeys(["submit", "api:submissions"], answer_files.MAX_BYTES),
    "import-tags": MAX_FILE_BYTES,
}


def route_of(method: str, path: str) -> Route:
    view = _view_at(path)
    if view in WORK_VIEWS:
        return Route(Lane.WORK, MAX_ANSWER_BYTES)
    if view in ANNOTATORS_VIEWS or path.startswith(settings.STATIC_URL):
        return Route(Lane.ANNOTATORS, MAX_ANSWER_BYTES)
    uses_models = view in MODEL_VIEWS or (method == "POST" and view in MODEL_POSTS)
    max_bytes = FILE_LIMITS.get(view, 0) + settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    return Route(Lane.MODELS if uses_models else Lane.PAGES, max_bytes)


@lru_cache(maxsize=256)
def _view_at(path: str) -> str:
    try:
        return resolve(path).view_name
    except Resolver404:
        return ""

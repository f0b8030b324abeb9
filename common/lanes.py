"""A view says where `serve` answers it, and how large a file it takes."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

V = TypeVar("V", bound=Callable[..., Any])


class Lane(Enum):
    WORK = auto()
    """Claims and answers."""
    ANNOTATORS = auto()
    """The other pages and pictures that annotators need. They must be small and quick."""
    PAGES = auto()
    """Every view that names no lane."""
    FILES = auto()
    """Downloads and uploads, which may take minutes."""
    MODELS = auto()
    """Whatever analyses a text, decodes a picture or takes much memory."""


class Declaration(NamedTuple):
    get: Lane = Lane.PAGES
    post: Lane = Lane.PAGES
    file_bytes: int = 0


def lane(
    usual: Lane = Lane.PAGES, *, post: Lane | None = None, file_bytes: int = 0
) -> Callable[[V], V]:
    """`post` is for a page that is light to show, but whose form is not."""

    def declare(view: V) -> V:
        vars(view)["declaration"] = Declaration(usual, post or usual, file_bytes)
        return view

    return declare


def declaration_of(view: Callable[..., Any]) -> Declaration:
    return getattr(view, "declaration", Declaration())

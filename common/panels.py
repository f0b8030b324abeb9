"""Panels: parts of a page that are supplied by an app which the page's own app cannot import."""

from typing import NamedTuple

from common.registry import Registry


class Panel(NamedTuple):
    name: str
    """The panel's template, which is rendered with the page's context."""
    slot: str
    """The panel appears where a page says `{% panels SLOT %}`."""


PANELS = Registry[Panel]()

"""Parts of a page that come from an app above the one that owns the page."""

from typing import NamedTuple

from common.registry import Registry


class Panel(NamedTuple):
    name: str
    """The panel's template, which is rendered with the page's context."""
    slot: str
    """The panel appears where a page says `{% panels SLOT %}`."""


PANELS = Registry[Panel]()

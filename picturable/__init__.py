"""Picturable's public Python API. It needs no database and no settings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from picturable.errors import Refusal
from picturable.measures.best_oot import best, oot
from picturable.tagger import tag
from picturable.text.keys import key

if TYPE_CHECKING:
    from picturable.experiments.connections import connect
    from picturable.experiments.releases import load
    from picturable.experiments.results import compare
    from picturable.experiments.scoring import evaluate

__all__ = ["Refusal", "best", "compare", "connect", "evaluate", "key", "load", "oot", "tag"]

_MODULES = {
    "compare": "results",
    "connect": "connections",
    "evaluate": "scoring",
    "load": "releases",
}


def __getattr__(name: str) -> Any:
    """These names load on first use, as they would slow the start of every command."""
    if name == "systems":
        return import_module("picturable.systems")
    if name in _MODULES:
        return getattr(import_module(f"picturable.experiments.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'picturable' has no attribute {name!r}")

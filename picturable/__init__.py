"""Picturable's public Python API. It needs no database and no settings."""

from importlib import import_module
from types import ModuleType

from picturable.errors import Refusal
from picturable.measures.best_oot import best, oot
from picturable.tagger import tag
from picturable.text.keys import key

__all__ = ["Refusal", "best", "key", "oot", "tag"]


def __getattr__(name: str) -> ModuleType:
    """`picturable.systems` loads on first use, as it would slow the start of every command."""
    if name == "systems":
        return import_module("picturable.systems")
    raise AttributeError(f"module 'picturable' has no attribute {name!r}")

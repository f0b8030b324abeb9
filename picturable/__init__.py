"""Picturable's public Python API. It needs no database and no settings."""

from picturable.errors import Refusal
from picturable.measures.best_oot import best, oot
from picturable.tagger import tag
from picturable.text.keys import key

__all__ = ["Refusal", "best", "key", "oot", "tag"]

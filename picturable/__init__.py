"""Picturable's public Python API. It needs no database and no settings."""

from evaluation.measures import best, oot
from language.keys import key
from picturable.errors import Refusal
from picturable.tagger import tag

__all__ = ["Refusal", "best", "key", "oot", "tag"]

"""Where a judging campaign gets the tags of runs, which belong to an app that it cannot import."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from common.registry import Registry
from corpus.models import Dataset, Item

RUNS = "runs"


class TagSource(NamedTuple):
    name: str
    choices: Callable[[Dataset], dict[str, list[int]]]
    """Returns the ids of the runs that each name stands for."""
    tagged_by_all: Callable[[QuerySet[Item], Sequence[int]], QuerySet[Item]]
    rankings: Callable[[Sequence[int], Sequence[int]], dict[int, list[list[str]]]]
    """Given the ids of runs and of items, returns each run's tags by item id."""


TAG_SOURCES = Registry[TagSource]()

"""Named orders of a dataset's items, so that a campaign can choose items by systems' results."""

from collections.abc import Callable
from typing import NamedTuple

from common.registry import Registry
from corpus.models import Dataset


class ItemOrder(NamedTuple):
    name: str
    label: str
    """The label completes the words “first the items …”."""
    item_ids: Callable[[Dataset], list[int]]


ITEM_ORDERS = Registry[ItemOrder]()

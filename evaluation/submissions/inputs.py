"""A split's inputs as a zip, for an outside system."""

from collections.abc import Iterator
from typing import Any

from accounts.models import User
from corpus.datasets import exports
from corpus.golds import secrecy
from corpus.models import Dataset, Item, Split
from evaluation.scores.scopes import ALL_ITEMS
from picturable import names
from picturable.errors import Forbidden


def splits_of(dataset: Dataset) -> list[str]:
    present = dataset.splits_among(dataset.items.all())
    splits = [split for split in Split.values if split in present]
    if "" in present:
        splits.append(ALL_ITEMS)
    return splits


def zipped(dataset: Dataset, split: str, user: User, *, captions: bool = False) -> Iterator[bytes]:
    """Yields a zip of the inputs that built-in systems are given.

    The train split always includes its captions. Other splits include them if `captions` is set.
    """
    if split not in splits_of(dataset):
        raise names.not_found(f"split of {dataset}", split, splits_of(dataset))
    if captions and secrecy.applies(dataset, user) and split not in secrecy.OPEN_SPLITS:
        raise Forbidden("The test gold is hidden, and with it the captions.")
    items = dataset.items_for(dataset.default_gold)
    items = items if split == ALL_ITEMS else items.filter(split=split)
    fields = ["title", "text", "image_offset", "split", "language"]
    if captions or split == Split.TRAIN:
        fields.append("caption")

    def describe(item: Item, image: str) -> dict[str, Any]:
        return {
            "id": item.external_id,
            "image": image,
            **{name: getattr(item, name) for name in fields},
        }

    # The "display" rendition has no metadata, which could give the caption away.
    return exports.zipped(items, describe, "display")

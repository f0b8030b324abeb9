"""The paper's model sizes, and how they shrink for a small dataset."""

import math
from typing import Annotated, Literal

from pydantic import Field

FULL_SIZE_ITEMS = 1500
"""With at least this many training items, the paper's own sizes are used."""

Size = Annotated[int, Field(ge=1, le=5000)] | Literal["auto"]

Topics = Annotated[
    Size, Field(description="With auto, the paper's number, or fewer for a small dataset.")
]
Passes = Annotated[
    Size, Field(description="Over the training items. With auto, as many as suit the model.")
]


def scaled(size: int | Literal["auto"], in_the_paper: int, items: int) -> int:
    if size != "auto":
        return size
    return max(2, math.ceil(in_the_paper * math.sqrt(min(items / FULL_SIZE_ITEMS, 1))))


def topic_count(size: int | Literal["auto"], in_the_paper: int, items: int) -> int:
    """Returns the number of topics. With "auto", there are no more topics than training items."""
    count = scaled(size, in_the_paper, items)
    return min(count, max(items, 2)) if size == "auto" else count

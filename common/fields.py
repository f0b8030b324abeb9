"""A model field for JSON that is large, and is never searched."""

import json
import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from django.db import models
from pydantic_core import from_json


class PackedJSONField(models.Field):
    """A subclass can give its values a form that compresses better, with `pack` and `unpack`."""

    @classmethod
    def pack(cls, value: Any) -> bytes:
        return zlib.compress(json.dumps(value, separators=(",", ":")).encode())

    @classmethod
    def unpack(cls, data: bytes | memoryview) -> Any:
        # This parser takes half the time of the standard one, and each claim and answer uses it.
        return from_json(zlib.decompress(data))

    def get_internal_type(self) -> str:
        return "BinaryField"

    def get_prep_value(self, value: Any) -> bytes | None:
        """Takes bytes as they are, so that a writer can pack before it takes a lock."""
        return value if value is None or isinstance(value, bytes) else self.pack(value)

    def from_db_value(self, data: bytes | memoryview | None, *context: Any) -> Any:
        return None if data is None else self.unpack(data)


def steps_of(numbers: Sequence[int]) -> list[int]:
    """The inverse of `itertools.accumulate`. Offsets in a text compress far better as steps."""
    return [after - before for before, after in pairwise([0, *numbers])]

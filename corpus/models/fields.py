from itertools import accumulate
from operator import add, sub
from typing import Any

from common.fields import PackedJSONField, steps_of


class TokensField(PackedJSONField):
    """Holds the result of `Analysis.to_json()`."""

    @classmethod
    def pack(cls, value: Any) -> bytes:
        columns = dict(value)
        starts, ends = columns.pop("starts"), columns.pop("ends")
        columns["gaps"] = list(map(sub, starts, [0, *ends]))
        columns["lengths"] = list(map(sub, ends, starts))
        columns["sentences"] = steps_of(columns["sentences"])
        return super().pack(columns)

    @classmethod
    def unpack(cls, data: bytes | memoryview) -> Any:
        columns = super().unpack(data)
        gaps, lengths = columns.pop("gaps"), columns.pop("lengths")
        columns["ends"] = list(accumulate(map(add, gaps, lengths)))
        columns["starts"] = list(map(sub, columns["ends"], lengths))
        columns["sentences"] = list(accumulate(columns["sentences"]))
        return columns

from itertools import accumulate
from operator import add
from typing import Any

from common.fields import PackedJSONField, steps_of


class CandidatesField(PackedJSONField):
    """Holds `annotation.work.details.Candidates`."""

    @classmethod
    def pack(cls, value: Any) -> bytes:
        steps = steps_of([start for start, _, _ in value])
        lengths = [end - start for start, end, _ in value]
        return super().pack([steps, lengths, [group for _, _, group in value]])

    @classmethod
    def unpack(cls, data: bytes | memoryview) -> Any:
        steps, lengths, groups = super().unpack(data)
        starts = list(accumulate(steps))
        return list(zip(starts, map(add, starts, lengths), groups, strict=True))

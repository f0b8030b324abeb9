"""A model field for JSON that is large, and is never searched."""

import json
import zlib
from typing import Any

from django.db import models


def packed(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode())


def unpacked(data: bytes | memoryview) -> Any:
    return json.loads(zlib.decompress(data))


class PackedJSONField(models.Field):
    def get_internal_type(self) -> str:
        return "BinaryField"

    def get_prep_value(self, value: Any) -> bytes | None:
        return None if value is None else packed(value)

    def from_db_value(self, data: bytes | memoryview | None, *context: Any) -> Any:
        return None if data is None else unpacked(data)

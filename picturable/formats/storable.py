"""Which values every supported database can store."""

import re
from collections.abc import Mapping
from typing import Any

from picturable.errors import Refusal

MAX_DEPTH = 100

# Undecodable bytes become surrogates under "surrogateescape", and UTF-16 read as UTF-8 has NULs.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def check_storable(value: Any, depth: int = 0) -> None:
    """Refuses a value that a database cannot store.

    PostgreSQL cannot store NUL, and no database stores a lone surrogate or an infinite number.
    """
    if depth > MAX_DEPTH:
        raise Refusal("The JSON is nested too deeply.")
    if isinstance(value, Mapping):
        value = [*value.keys(), *value.values()]
    if isinstance(value, list):
        for part in value:
            check_storable(part, depth + 1)
    elif isinstance(value, str) and (found := UNSTORABLE.search(value)):
        raise Refusal(f"U+{ord(found[0]):04X} is not a character of text.")
    elif isinstance(value, float) and abs(value) == float("inf"):
        raise Refusal("A number is too large.")

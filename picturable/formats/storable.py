"""Which values every supported database can store."""

import re
from collections.abc import Mapping
from typing import Any

from picturable.errors import Refusal

MAX_DEPTH = 100

# What undecodable bytes become under "surrogateescape", and what UTF-16 looks like as UTF-8.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def check_storable(value: Any, depth: int = 0) -> None:
    """PostgreSQL stores no NUL, and nothing stores half a surrogate pair or an infinite number."""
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

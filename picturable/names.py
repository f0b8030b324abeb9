"""The names of datasets, campaigns and gold standards, which appear in URLs and command lines."""

import re
from collections.abc import Iterable

from picturable.errors import NotFound, Refusal

MAX_LENGTH = 64
PATTERN = rf"\w[\w.-]{{0,{MAX_LENGTH - 1}}}"


def checked_name(name: str, field: str = "name") -> str:
    if not re.fullmatch(PATTERN, name):
        raise Refusal(
            f"“{name}” will not do as a name. Use up to {MAX_LENGTH} letters, digits, hyphens, "
            "dots and underscores, starting with a letter or a digit.",
            field=field,
        )
    return name


def not_found(kind: str, name: str, known: Iterable[str]) -> NotFound:
    choices = ", ".join(known)
    hint = f"Choose from: {choices}." if choices else "There are none yet."
    return NotFound(f"There is no {kind} named “{name}”. {hint}")

"""Reading the header with which a busy server says when to ask again."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz


def pause_asked_for(headers: Mapping[str, str]) -> float | None:
    """Returns the seconds to wait. `Retry-After` has either those or a date."""
    value = headers.get("Retry-After", "")
    if re.fullmatch(r"\s*\d+(\.\d+)?\s*", value):
        return float(value)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(value):
            return max(mktime_tz(date) - time.time(), 0)
    return None

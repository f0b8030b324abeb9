"""Reading tags from a language model's reply. Whatever the reply says, it yields only strings."""

import json
import re
from contextlib import suppress

from picturable.formats.storable import UNSTORABLE
from picturable.text.phrases import MAX_WORDS

MAX_REPLY_LENGTH = 20_000
MAX_TAG_LENGTH = 100

_THOUGHTS = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)
_ARRAY = re.compile(r"\[[^][]*\]")
_FENCE_OR_LEAD_IN = re.compile(r"```\w*|^[^:\n,]*:|^.*:\s*$", re.MULTILINE)
_SEPARATOR = re.compile(r"[\n,;、，]")
_BULLET = re.compile(r"^\s*(?:[-•]|\d+[.)])\s")
_DECORATION = " \t\r*#`[]{}\"'“”."


def tags_in(reply: str) -> list[str]:
    """Reads a JSON array of strings, or else a list with commas or lines."""
    reply = _THOUGHTS.sub("", reply)[:MAX_REPLY_LENGTH]
    tags = (" ".join(UNSTORABLE.sub("", tag).split()) for tag in _array(reply) or _list(reply))
    return [
        tag
        for tag in tags
        if any(map(str.isalpha, tag)) and len(tag) <= MAX_TAG_LENGTH and tag.count(" ") < MAX_WORDS
    ]


def _array(reply: str) -> list[str]:
    for array in _ARRAY.findall(reply):
        with suppress(ValueError):
            if strings := [value for value in json.loads(array) if isinstance(value, str)]:
                return strings
    return []


def _list(reply: str) -> list[str]:
    parts = _SEPARATOR.split(_FENCE_OR_LEAD_IN.sub("", reply))
    return [_BULLET.sub("", part).strip(_DECORATION) for part in parts]

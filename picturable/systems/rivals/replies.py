"""The form in which a language model is asked for tags. Nothing else is taken for tags."""

import re

from pydantic import BaseModel, TypeAdapter, ValidationError

from picturable.errors import NoAnswer
from picturable.formats.storable import UNSTORABLE
from picturable.text.phrases import MAX_WORDS

MAX_TAG_LENGTH = 100
MAX_QUOTED_LENGTH = 80
RESPONSE_FORMAT = {
    "type": "json_schema",
    "json_schema": {
        "name": "tags",
        "strict": True,
        "schema": {
            "type": "object",
            "properties": {"tags": {"type": "array", "items": {"type": "string"}}},
            "required": ["tags"],
            "additionalProperties": False,
        },
    },
}

# A schema can force a refusal into the list.
_APOLOGY = re.compile(r"I(?:['’]m| am) (?:sorry|unable|not able)|I can(?:['’]t|not)|Sorry, ")
_FENCED = re.compile(r"```(?:json)?([^`]*)```")


class _Tags(BaseModel):
    tags: list[str]


_ANSWER: TypeAdapter[_Tags | list[str]] = TypeAdapter(_Tags | list[str])


def tags_in(reply: str) -> list[str]:
    """Reads the JSON that follows any thoughts. A server that ignores the form may fence it."""
    # Some models send only the end of their thoughts' tag.
    said = reply.rpartition("</think>")[2].partition("<think>")[0].strip()
    fenced = _FENCED.findall(said)
    try:
        answer = _ANSWER.validate_json(fenced[0] if len(fenced) == 1 else said)
    except ValidationError:
        quoted = f"“{' '.join(said.split())[:MAX_QUOTED_LENGTH]}”" if said else "nothing"
        raise NoAnswer(f"The model gave no list of tags, but {quoted}.") from None
    given = answer.tags if isinstance(answer, _Tags) else answer
    tags = [" ".join(UNSTORABLE.sub("", tag).split()) for tag in given]
    usable = [
        tag
        for tag in tags
        if any(map(str.isalpha, tag)) and len(tag) <= MAX_TAG_LENGTH and tag.count(" ") < MAX_WORDS
    ]
    if not usable or _APOLOGY.match(tags[0]):
        raise NoAnswer(f"The model gave no tags, but “{', '.join(tags)[:MAX_QUOTED_LENGTH]}”.")
    return usable

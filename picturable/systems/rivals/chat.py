"""A client of the chat completions API, which OpenAI and most local servers offer.

The address and the key come only from the environment, so that no user can choose where texts,
pictures and the key are sent.
"""

import os
import re
import time
from collections import defaultdict
from typing import Any
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, Field, ValidationError

from picturable.errors import NoAnswer, Refusal
from picturable.formats.storable import UNSTORABLE
from picturable.retry_after import pause_asked_for
from picturable.systems.base import Reply

URL_VARIABLE, KEY_VARIABLE = "PICTURABLE_LLM_URL", "PICTURABLE_LLM_KEY"
TIMEOUT_SECONDS = 180
MAX_RETRIES, FIRST_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 5, 1.0, 120
PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 529)
OPTIONAL_FIELDS = ("seed", "temperature", "max_tokens", "response_format")
MAX_QUOTED_LENGTH = 300

# OpenAI answers 429 for these too, but no waiting mends them.
_SPENT_QUOTA = re.compile("insufficient_quota|billing_hard_limit|billing_not_active")
_FILTERED = re.compile(
    "content_filter|content_policy_violation|ResponsibleAIPolicyViolation|moderation"
)
# An error may also repeat the whole request, so only these of its parts say what is refused.
_COMPLAINT = re.compile(
    r'"(?:message|msg|error|detail|param|loc)":\s*("(?:[^"\\]|\\.)*"|\[[^]{]*\])'
)
# The optional fields that each server has refused for each model, so that it is asked only once.
_refused: defaultdict[tuple[str, str], set[str]] = defaultdict(set)


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = Field(default=0, ge=0, lt=2**31)
    completion_tokens: int = Field(default=0, ge=0, lt=2**31)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def server_url() -> str:
    return os.environ.get(URL_VARIABLE, "").strip().rstrip("/")


def complete(request: dict[str, Any]) -> Reply:
    response = _accepted(request)
    if response.status_code in (400, 403) and _FILTERED.search(response.text):
        raise NoAnswer("The LLM server's content filter refused this picture or its text.")
    if response.status_code != 200:
        raise Refusal(f"The LLM server answered {response.status_code}: {_quoted(response)}")
    try:
        completion = _Completion.model_validate_json(response.content)
    except ValidationError:
        raise Refusal(f"The LLM server sent no chat completion, but: {_quoted(response)}") from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    if choice.finish_reason == "length":
        raise Refusal(
            "The model ran out of tokens before it had answered. Raise the parameter max_tokens, "
            "or the server's context length."
        )
    # What a filter has cut off may look like an answer.
    text = "" if choice.finish_reason == "content_filter" else choice.message.text
    said = UNSTORABLE.sub("", text or choice.message.refusal or "")
    return Reply(said, usage.prompt_tokens, usage.completion_tokens)


def _accepted(request: dict[str, Any]) -> requests.Response:
    """Sends the request again without an optional field, if the server refuses that by name."""
    refused = _refused[server_url(), request["model"]]
    while True:
        sent = {name: value for name, value in request.items() if name not in refused}
        if "max_tokens" in refused and "max_completion_tokens" not in refused:
            sent |= (
                {"max_completion_tokens": request["max_tokens"]} if "max_tokens" in request else {}
            )
        response = _with_retries(sent)
        complaint = " ".join(_COMPLAINT.findall(response.text))
        optional = (name for name in (*OPTIONAL_FIELDS, "max_completion_tokens") if name in sent)
        named = next((name for name in optional if re.search(rf"\b{name}\b", complaint)), None)
        if response.status_code not in (400, 422) or named is None:
            return response
        refused.add(named)


def _with_retries(request: dict[str, Any]) -> requests.Response:
    has_timed_out = False
    for attempt in range(MAX_RETRIES + 1):
        pause, is_last = FIRST_PAUSE_SECONDS * 2**attempt, attempt == MAX_RETRIES
        try:
            response = _post(request)
        except requests.RequestException as error:
            # A request that timed out may have been charged for, so it is repeated only once.
            is_late = isinstance(error, requests.ReadTimeout)
            if is_last or (is_late and has_timed_out):
                break
            has_timed_out |= is_late
        else:
            is_passing = response.status_code in PASSING_STATUSES
            if is_last or not is_passing or _SPENT_QUOTA.search(response.text):
                return response
            pause = pause_asked_for(response.headers) or pause
        time.sleep(min(pause, MAX_PAUSE_SECONDS))
    # The error's own text may hold the address or the key, which only admins may know.
    raise Refusal(
        f"The LLM server could not be reached, or gave no answer in {TIMEOUT_SECONDS} "
        f"seconds. Check the server and {URL_VARIABLE}."
    )


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _post(request: dict[str, Any]) -> requests.Response:
    base = urlsplit(server_url())
    return requests.post(
        base._replace(path=f"{base.path.rstrip('/')}/chat/completions").geturl(),
        json=request,
        headers={"Authorization": f"Bearer {_key()}"} if _key() else {},
        timeout=TIMEOUT_SECONDS,
        allow_redirects=False,
    )


def _quoted(response: requests.Response) -> str:
    text = response.text.replace(_key(), "…") if _key() else response.text
    return " ".join(UNSTORABLE.sub("", text).split())[:MAX_QUOTED_LENGTH]

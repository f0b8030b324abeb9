"""A client of the chat completions API, which OpenAI and most local servers offer.

The address and the key come only from the environment, so that no user can choose where texts,
pictures and the key are sent.
"""

import os
from typing import Any

import requests
from pydantic import BaseModel, Field, ValidationError
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from picturable.errors import Refusal
from picturable.formats.storable import UNSTORABLE
from picturable.systems.base import Reply

URL_VARIABLE, KEY_VARIABLE = "PICTURABLE_LLM_URL", "PICTURABLE_LLM_KEY"
TIMEOUT_SECONDS = 180
RETRIES = Retry(
    total=5,
    # A request that timed out may have been charged for, so it is repeated only once.
    read=1,
    backoff_factor=1,
    retry_after_max=120,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    allowed_methods={"POST"},
    raise_on_status=False,
)
MAX_QUOTED_LENGTH = 300


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    prompt_tokens: int = Field(default=0, ge=0, lt=2**31)
    completion_tokens: int = Field(default=0, ge=0, lt=2**31)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def server_url() -> str:
    return os.environ.get(URL_VARIABLE, "").strip().rstrip("/")


def complete(request: dict[str, Any]) -> Reply:
    response = _post(request)
    if response.status_code != 200:
        raise Refusal(f"The LLM server answered {response.status_code}: {_quoted(response)}")
    try:
        completion = _Completion.model_validate_json(response.content)
    except ValidationError:
        raise Refusal(f"The LLM server sent no chat completion, but: {_quoted(response)}") from None
    text, usage = completion.choices[0].message.content or "", completion.usage or _Usage()
    return Reply(UNSTORABLE.sub("", text), usage.prompt_tokens, usage.completion_tokens)


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _post(request: dict[str, Any]) -> requests.Response:
    with requests.Session() as session:
        session.mount(server_url(), HTTPAdapter(max_retries=RETRIES))
        try:
            return session.post(
                f"{server_url()}/chat/completions",
                json=request,
                headers={"Authorization": f"Bearer {_key()}"} if _key() else {},
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
            )
        except requests.RequestException:
            # The error's own text may hold the address or the key, which only admins may know.
            raise Refusal(
                f"The LLM server could not be reached, or gave no answer in {TIMEOUT_SECONDS} "
                f"seconds. Check the server and {URL_VARIABLE}."
            ) from None


def _quoted(response: requests.Response) -> str:
    text = response.text.replace(_key(), "…") if _key() else response.text
    return " ".join(UNSTORABLE.sub("", text).split())[:MAX_QUOTED_LENGTH]

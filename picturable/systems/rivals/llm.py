"""A language model on an OpenAI-compatible server, asked for each picture's tags."""

import json
import os
import random
from base64 import b64encode
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from string import Template
from typing import Any, Literal

from PIL.Image import Image
from pydantic import Field

from picturable.errors import Refusal
from picturable.measures.votes import Tally
from picturable.systems.base import Document, Parameters, Reply, System, Training
from picturable.systems.rivals import chat
from picturable.systems.rivals.replies import RESPONSE_FORMAT, tags_in
from picturable.systems.store import fingerprint
from picturable.text.analyser import analyse
from picturable.text.languages import name_of
from picturable.text.profiles import Profile

Message = dict[str, Any]

PROMPT = (
    "Give up to $k tags in $language for the picture that goes with this text, best first. "
    "A tag is a noun, a name or a short phrase. "
    'Answer only with JSON, as in {"tags": ["…"]}.'
)
MAX_SIDE_PIXELS = 768
# Examples are drawn from the first training items, to bound memory use.
MAX_EXAMPLES_DRAWN_FROM = 500


class LlmParameters(Parameters):
    model: str = Field(
        default=os.environ.get("PICTURABLE_LLM_MODEL", ""),
        max_length=200,
        description="The model's name on the server.",
    )
    prompt: str = Field(
        default=PROMPT, max_length=10_000, description="$k and $language are filled in."
    )
    given: Literal["both", "text", "picture"] = Field(
        default="both", description="What the model is shown."
    )
    examples: int = Field(
        default=0, ge=0, le=20, description="Training items to show first, with their gold tags."
    )
    max_characters: int = Field(
        default=6000, ge=1, description="A longer text is cut to this, around the picture."
    )
    max_tokens: int = Field(
        default=4000, ge=0, description="Of a reply with its thoughts. 0 sets no limit."
    )
    temperature: float = Field(default=0, ge=0, le=2, description="Of the model's sampling.")
    omit: str = Field(
        default="",
        pattern=rf"^(({'|'.join(chat.OPTIONAL_FIELDS)})[, ]*)*$",
        description="Fields to leave out of a request, such as seed and temperature.",
    )


class Llm(System[LlmParameters]):
    name = "llm"
    summary = "A language model on your server. Texts and pictures are sent there."
    parameters_type = LlmParameters
    default_profile = Profile.NOUNS_AND_PHRASES
    may_cost_money = True
    _examples: tuple[Message, ...] = ()

    @classmethod
    def missing_extra(cls) -> str | None:
        return None if chat.server_url() else f"needs an admin to set {chat.URL_VARIABLE}"

    @property
    def learns(self) -> bool:
        return self.parameters.examples > 0

    def fit(self, training: Training) -> None:
        name = self.signature(training.items, training.gold, self.parameters.k)
        folder = self.setup.store.model(name, partial(self._write_examples, training))
        self._examples = tuple(json.loads((folder / "examples.json").read_bytes()))

    def rank(self, document: Document) -> list[str]:
        self.setup.checkpoint()
        request = self._request(document)
        # Only a whole reply is stored, so a higher limit need not pay for it again.
        digest = fingerprint(chat.server_url(), request | {"max_tokens": None})
        tags = tags_in(self.setup.cached_reply(digest, partial(_usable_reply, request)).text)
        if self.profile is Profile.NOUNS_AND_PHRASES:
            return tags
        return self.profile.spellings(*analyse([", ".join(tags)], document.language))

    def _request(self, document: Document) -> dict[str, Any]:
        parameters = self.parameters
        if not parameters.model:
            raise Refusal("llm needs a model: set its parameter model, or PICTURABLE_LLM_MODEL.")
        request = {
            "model": parameters.model,
            "messages": [*self._examples, self._question(document)],
            "temperature": parameters.temperature,
            "seed": parameters.seed,
            "response_format": RESPONSE_FORMAT,
        } | ({"max_tokens": parameters.max_tokens} if parameters.max_tokens else {})
        return {name: value for name, value in request.items() if name not in parameters.omit}

    def _question(self, document: Document) -> Message:
        given, language = self.parameters.given, name_of(document.language)
        prompt = Template(self.parameters.prompt).safe_substitute(
            k=self.parameters.k, language=language
        )
        text = prompt if given == "picture" else f"{self._excerpt(document)}\n\n---\n{prompt}"
        if given == "text":
            return {"role": "user", "content": text}
        picture = {"type": "image_url", "image_url": {"url": _data_url(document.picture())}}
        return {"role": "user", "content": [picture, {"type": "text", "text": text}]}

    def _excerpt(self, document: Document) -> str:
        text, length = document.text.text, self.parameters.max_characters
        start = max(0, min((document.image_offset or 0) - length // 2, len(text) - length))
        return f"{document.title.text[:length]}\n\n{text[start : start + length]}".strip()

    def _write_examples(self, training: Training, folder: Path) -> None:
        with_votes = (example for example in training.examples() if example.votes)
        pool, count = list(islice(with_votes, MAX_EXAMPLES_DRAWN_FROM)), self.parameters.examples
        if len(pool) < count:
            raise Refusal(f"llm is to show {count} examples, and {len(pool)} items have a gold.")
        messages = []
        for example in random.Random(self.parameters.seed).sample(pool, count):
            tally = Tally(example.votes, example.document.key)
            tags = [tally.spellings[key] for key, _ in tally.counts.most_common(self.parameters.k)]
            answer = {
                "role": "assistant",
                "content": json.dumps({"tags": tags}, ensure_ascii=False),
            }
            messages += [self._question(example.document), answer]
        (folder / "examples.json").write_text(json.dumps(messages))


def _usable_reply(request: dict[str, Any]) -> Reply:
    """A reply with no tags is refused before it is stored, so that another run asks again."""
    reply = chat.complete(request)
    tags_in(reply.text)
    return reply


def _data_url(picture: Image) -> str:
    small, file = picture.copy(), BytesIO()
    small.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
    small.save(file, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"

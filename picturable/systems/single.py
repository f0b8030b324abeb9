"""Tagging one picture, with no database."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from PIL.Image import Image

from picturable.errors import Refusal
from picturable.formats.datasets.records import MAX_TEXT_LENGTH
from picturable.formats.storable import check_storable
from picturable.systems.base import Document, Setup, System, Tag
from picturable.systems.baselines.tf import TermFrequency
from picturable.systems.catalogue import RANKERS
from picturable.systems.ranker.tagger import Ranker
from picturable.text.analyser import analyse
from picturable.text.analysis import Analysis
from picturable.text.keys import key
from picturable.text.phrases import compounds_and_names
from picturable.text.profiles import Profile

TAGS = 10
UNTRAINED = (
    f"No ranker has been trained yet, so these come from {TermFrequency.name}, the best system "
    "that needs no training."
)


class Tagged(NamedTuple):
    system: str
    tags: list[Tag]
    note: str = ""
    """Says so if nothing trained was at hand."""


def document_of(
    picture: Image,
    text: str,
    title: str = "",
    image_offset: int | None = None,
) -> Document:
    check_storable([text, title])
    if not text.strip():
        raise Refusal("The text is empty.")
    if max(len(text), len(title)) > MAX_TEXT_LENGTH:
        raise Refusal(f"The text is over {MAX_TEXT_LENGTH:,} characters long.")
    if image_offset is not None and not 0 <= image_offset <= len(text):
        raise Refusal(f"The picture's position must be from 0 to {len(text)}, the text's length.")
    analysed_title, analysed = analyse([title, text])
    return Document(
        analysed_title, analysed, image_offset, lambda: picture, compounds_and_names(analysed)
    )


def exported_model(folder: Path, settings: dict[str, Any]) -> System[Any]:
    """What `picturable export model` wrote."""
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        kind = {each.name: each for each in RANKERS}[manifest["system"]]
        system = kind(Setup(Profile(manifest["profile"])), settings)
        assert isinstance(system, Ranker)
        system.load(folder)
    except (OSError, ValueError, KeyError):
        raise Refusal(f"{folder} is not a folder that “picturable export model” wrote.") from None
    return system


def marked(tags: list[Tag], text: Analysis) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the tags, in any of its forms."""
    words = text.words()
    keys = [key(text.spelling(word)).split() for word in words]
    wanted = {tuple(key(tag.text).split()) for tag in tags}
    longest = max(map(len, wanted), default=0)
    pieces, done = [], 0
    for first, word in enumerate(words):
        for end in range(min(first + longest, len(words)), first, -1) if word.start >= done else ():
            if tuple(part for each in keys[first:end] for part in each) in wanted:
                last = words[end - 1].end
                pieces += [
                    (text.text[done : word.start], False),
                    (text.text[word.start : last], True),
                ]
                done = last
                break
    return [*pieces, (text.text[done:], False)]


def as_data(tagged: Tagged) -> dict[str, Any]:
    return tagged._asdict() | {"tags": [tag._asdict() for tag in tagged.tags]}

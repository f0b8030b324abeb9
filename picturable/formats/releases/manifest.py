"""The file that says what a release holds."""

import posixpath
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from picturable import names
from picturable.errors import Refusal
from picturable.formats.datasets.trees import Tree
from picturable.measures.matching import Match
from picturable.measures.top_k import Averaging
from picturable.text.profiles import Profile

MANIFEST = "picturable-release.json"
MAX_SEEDS = 1000
NAME_PATTERN = f"^{names.PATTERN}$"


class GoldFacts(BaseModel):
    name: str = Field(pattern=NAME_PATTERN)
    version: int
    origin: Literal["captions", "people", "model", "keywords", "assisted"]
    profile: Profile
    sampled: str
    protocol: dict[str, Any]


class RunFacts(BaseModel):
    name: str = Field(pattern=NAME_PATTERN)
    system: str = Field(min_length=1, max_length=names.MAX_LENGTH)
    seeds: list[int] = Field(max_length=MAX_SEEDS)
    parameters: dict[str, Any]
    setup: dict[str, Any] = {}
    """What else can tell two runs of a system apart, such as their knowledge."""
    training: str
    version: str
    plugin_version: str


class JudgmentFacts(BaseModel):
    name: str = Field(pattern=NAME_PATTERN)
    is_model_labelled: bool


class Manifest(BaseModel):
    format: Literal[1] = 1
    dataset: str
    version: str
    """The version of Picturable that wrote the release."""
    splits: dict[str, int]
    """The number of items in each file of items."""
    has_pictures: bool
    has_hidden_items: bool
    gold: GoldFacts | None
    runs: list[RunFacts]
    judgments: list[JudgmentFacts]
    split: str
    """The split that the table of scores is for."""
    key: int
    """The version of the key under which the card's scores were computed."""
    measures: list[str]
    match: Match = Match.EXACT
    averaging: Averaging = Averaging.POOLED
    mark: str = ""
    """If given, the table counts only the gold tags with this mark."""


def folder_of_release(tree: Tree) -> str | None:
    """Returns the folder in the tree that has a release, or None if the tree is no release."""
    found = (name for name in tree.names if tree.short(name) == MANIFEST)
    return next(map(posixpath.dirname, found), None)


def read_manifest(tree: Tree, folder: str) -> Manifest:
    try:
        return Manifest.model_validate_json(tree.read(posixpath.join(folder, MANIFEST), MANIFEST))
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        if place == "format":
            raise Refusal("A newer Picturable wrote this release. Upgrade to read it.") from None
        raise Refusal(f"{MANIFEST} is damaged{f' at “{place}”' if place else ''}.") from None

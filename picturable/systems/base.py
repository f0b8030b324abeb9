"""The contract that every tagger keeps, and the part of it that illustrators share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from picturable.errors import Refusal
from picturable.images import siglip
from picturable.images.features import Feature
from picturable.measures.votes import Votes
from picturable.systems.store import Store, fingerprint
from picturable.text.analysis import Analysis, Span
from picturable.text.keys import distinct
from picturable.text.profiles import Profile

FREQUENCIES, RELATED_TAGS, CONCEPTS, PHRASES = "frequencies", "related-tags", "concepts", "phrases"

STARTERS = {
    FREQUENCIES: "wordfreq",
    RELATED_TAGS: "the training items' captions or sentences",
    CONCEPTS: "the training items' texts",
    PHRASES: "noun compounds and names",
}


@dataclass(frozen=True)
class Document:
    """All that a system is told about an item. It has no caption and no id, so none can leak."""

    title: Analysis
    text: Analysis
    image_offset: int | None
    picture: Callable[[], Image]
    """Loads the picture. Text-only systems never pay for that."""
    phrases: Sequence[Span] = ()
    """The text's collocation candidates, for a system that uses phrases."""
    stored_features: Mapping[Feature, NDArray[Any]] = field(default_factory=dict)

    def features(self, kind: Feature) -> NDArray[Any]:
        stored = self.stored_features.get(kind)
        return kind.extract(self.picture()) if stored is None else stored


@dataclass(frozen=True)
class Example:
    document: Document
    caption: Analysis
    votes: Votes
    """Empty where the training gold has nothing for the item."""


@dataclass(frozen=True)
class Training:
    examples: Callable[[], Iterable[Example]]
    """Loads them anew at each call. A system that finds its model in the store never calls it."""
    items: str
    """A name that only this set of items has."""
    gold: str
    """The same for the votes."""
    gold_is_captions: bool = True
    """False where the votes are people's own tags."""


class KnowledgeSource(NamedTuple):
    """A source of knowledge that takes a starter's place."""

    id: int
    open: Callable[[], Any]


@dataclass(frozen=True)
class Setup:
    profile: Profile
    knowledge: Mapping[str, KnowledgeSource] = field(default_factory=dict)
    store: Store = field(default_factory=Store)
    checkpoint: Callable[[], None] = lambda: None
    """Long training calls this often. It raises if the run has been cancelled."""
    text_vectors: Callable[[Sequence[str]], siglip.Vectors] = siglip.text_vectors
    """An installation gives one that stores them."""


class Tag(NamedTuple):
    text: str
    confidence: float | None = None
    """The chance that a voter would give it, from a system that can tell."""
    reasons: Sequence[str] = ()


class Parameters(BaseModel):
    """Forms, `--set` and the API are all made from these fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    k: int = Field(default=20, ge=1, le=1000, description="The most tags for one picture.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="The same seed gives the same run.")


P = TypeVar("P", bound=Parameters)


class Method(Generic[P]):
    """A tagger or an illustrator."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    parameters_type: type[P] = Parameters  # type: ignore[assignment]
    needs_gold: ClassVar[bool] = False
    needs_votes: ClassVar[bool] = False
    """It cannot learn from captions where the gold has no tags."""
    looks_at: ClassVar[frozenset[Feature]] = frozenset()
    """A run computes these for all pictures before it starts."""
    worth_trying: ClassVar[Mapping[str, str]] = {}
    """Values that the tuning page suggests, by parameter."""

    def __init__(self, setup: Setup, settings: Mapping[str, Any] | None = None) -> None:
        self.setup = setup
        self.profile = setup.profile
        try:
            self.parameters = self.parameters_type.model_validate(settings or {})
        except ValidationError as error:
            raise Refusal(self._explain(error)) from None

    @classmethod
    def missing_extra(cls) -> str | None:
        """What to install before it can run, as words to follow its name."""
        is_missing = Feature.SIGLIP in cls.looks_at and not siglip.is_installed()
        return siglip.HOW_TO_GET_IT if is_missing else None

    @property
    def uses(self) -> set[str]:
        """The kinds of knowledge that the system draws on."""
        return set()

    @property
    def learns(self) -> bool:
        """Whether `fit` must be called. A system that learns is never scored on its examples."""
        return False

    def fit(self, training: Training) -> None:
        raise NotImplementedError(f"{self.name} does not learn")

    def added(self, kind: str) -> Any:
        """The source of a kind, opened, or None if its starter is to be used."""
        source = self.setup.knowledge.get(kind)
        return source.open() if source else None

    def signature(self, *inputs: object) -> str:
        """A name for what this system makes of the inputs, with its settings and its knowledge."""
        sources = {
            kind: each.id for kind, each in self.setup.knowledge.items() if kind in self.uses
        }
        settings = self.parameters.model_dump(exclude={"k"})
        return f"{self.name}-{fingerprint(self.profile, settings, sources, inputs)}"

    def _explain(self, error: ValidationError) -> str:
        problem = error.errors()[0]
        if not problem["loc"]:
            return f"The settings do not suit {self.name}: {problem['ctx']['error']}."
        name = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            known = ", ".join(self.parameters_type.model_fields)
            return f"{self.name} has no parameter “{name}”. It has: {known}."
        return f"{name}={problem['input']} does not suit {self.name}. {problem['msg']}."


class System(Method[P], ABC):
    """A tagger."""

    @abstractmethod
    def rank(self, document: Document) -> Iterable[str]:
        """Spellings, best first. `tag` removes repeats and cuts the list."""

    def tag(self, documents: Sequence[Document]) -> list[list[str]]:
        """For each document, at most K tags with distinct keys, best first."""
        return [list(distinct(self.rank(each), self.parameters.k).values()) for each in documents]

    def explain(self, document: Document) -> list[Tag]:
        """The same tags as `tag`, with whatever the system can say of them."""
        return [Tag(spelling) for spelling in self.tag([document])[0]]


class HasTopics(ABC):
    """A trained method whose topics people can browse."""

    @abstractmethod
    def topic_words(self, count: int) -> list[list[tuple[str, float]]]:
        """For each topic, its likeliest spellings with their probabilities."""

    @abstractmethod
    def topics_of(self, document: Document) -> NDArray[np.floating]:
        """Each topic's share of the document."""

"""The interface of a tagger, including the part that illustrators share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from picturable.errors import NoModel, Refusal
from picturable.images import siglip
from picturable.images.features import SIGLIP_MODELS, Feature
from picturable.measures.votes import Votes
from picturable.systems.store import Store, fingerprint
from picturable.text.analysis import Analysis, Span
from picturable.text.indexes.frequencies import DocumentCounts, general_idf
from picturable.text.indexes.vocabulary import Terms
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH, name_of
from picturable.text.profiles import Profile
from picturable.validation import requirement_of

FREQUENCIES, RELATED_TAGS, CONCEPTS, PHRASES = "frequencies", "related-tags", "concepts", "phrases"
VOCABULARY = "vocabulary"
MAX_TAGS = 1000

# The default source for each kind of knowledge, which is used until another source is added.
STARTERS = {
    FREQUENCIES: "wordfreq",
    RELATED_TAGS: "the training items' captions or sentences",
    CONCEPTS: "the training items' texts",
    PHRASES: "noun phrases and names",
}


@dataclass(frozen=True)
class Document:
    """Everything that a system is told about an item.

    A document has no caption and no id, so neither can leak into a prediction.
    """

    title: Analysis
    text: Analysis
    image_offset: int | None
    picture: Callable[[], Image]
    """Loads the picture on demand, so text-only systems never read it."""
    phrases: Sequence[Span] = ()
    """The text's collocation candidates, for a system that uses phrases."""
    stored_features: Mapping[Feature, NDArray[Any]] = field(default_factory=dict)
    terms: Terms | None = None
    """The vocabulary that the tags will be put in, if any."""

    @property
    def key(self) -> Key:
        """Gives the key of any spelling in the document's language."""
        return self.text.key

    @property
    def language(self) -> str:
        return self.text.language

    @property
    def title_and_text(self) -> str:
        return f"{self.title.text}\n\n{self.text.text}".strip()

    def features(self, kind: Feature) -> NDArray[Any]:
        stored = self.stored_features.get(kind)
        return kind.extract(self.picture()) if stored is None else stored


@dataclass(frozen=True)
class Example:
    document: Document
    caption: Analysis
    votes: Votes
    """The item's gold votes, which are empty if the training gold does not cover the item."""


@dataclass(frozen=True)
class Training:
    examples: Callable[[], Iterable[Example]]
    """Loads the examples anew on each call. A system whose model is cached never calls this."""
    items: str
    """A cache key that identifies this set of training items."""
    gold: str
    """A cache key that identifies the training votes."""
    gold_is_captions: bool = True
    """Whether the votes come from captions, as opposed to annotators' own tags."""


class KnowledgeSource(NamedTuple):
    """An added source of knowledge, which replaces the default source of its kind."""

    id: int
    open: Callable[[], Any]
    language: str = ENGLISH


class Reply(NamedTuple):
    """A language model's answer, and the tokens that it cost."""

    text: str
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Setup:
    profile: Profile
    knowledge: Mapping[str, KnowledgeSource] = field(default_factory=dict)
    store: Store = field(default_factory=Store)
    checkpoint: Callable[[], None] = lambda: None
    """A callback that long training calls often. It raises if the run has been cancelled."""
    cached_reply: Callable[[str, Callable[[], Reply]], Reply] = lambda digest, ask: ask()
    """Asks a language model. The server passes a function that asks once for each digest."""


class Kind(StrEnum):
    PERSON = "person"
    PLACE = "place"
    ORGANISATION = "organisation"
    THING = "thing"
    TOPIC = "topic"


class Tag(NamedTuple):
    text: str
    confidence: float | None = None
    """The probability that a voter would give the tag, if the system estimates it."""
    reasons: Sequence[str] = ()
    kind: str | None = None
    """A `Kind`, if the system tells them apart."""


class Parameters(BaseModel):
    """Forms, `--set` and the API are all made from these fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    k: int = Field(default=20, ge=1, le=MAX_TAGS, description="The most tags for one picture.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="The same seed gives the same run.")


P = TypeVar("P", bound=Parameters)


class Method(Generic[P]):
    """A tagger or an illustrator."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    parameters_type: type[P] = Parameters  # type: ignore[assignment]
    needs_gold: ClassVar[bool] = False
    needs_votes: ClassVar[bool] = False
    """Whether the system needs gold tags, and cannot fall back on captions where there are none."""
    looks_at: ClassVar[frozenset[Feature]] = frozenset()
    """The image features that the system uses. A run computes them for all pictures first."""
    default_profile: ClassVar[Profile] = Profile.CONTENT_WORDS
    """The profile where no gold sets one."""
    is_english_only: ClassVar[bool] = False
    may_cost_money: ClassVar[bool] = False
    """Such a system runs only when it is asked for by name."""
    worth_trying: ClassVar[Mapping[str, str]] = {}
    """Values that the tuning page suggests, by parameter."""

    def __init__(self, setup: Setup, settings: Mapping[str, Any] | None = None) -> None:
        self.setup = setup
        self.profile = setup.profile
        try:
            self.parameters = self.parameters_type.model_validate(settings or {})
        except ValidationError as error:
            raise Refusal(self._validation_message(error)) from None

    @classmethod
    def missing_extra(cls) -> str | None:
        """Returns a phrase such as "needs the yake extra", or None if the system can run."""
        is_blind = not (cls.looks_at.isdisjoint(SIGLIP_MODELS) or siglip.is_enabled())
        return siglip.IS_OFF if is_blind else None

    @classmethod
    def features_for(cls, languages: Collection[str]) -> frozenset[Feature]:
        """The image features that the system needs for texts in these languages."""
        return cls.looks_at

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
        """Opens the added source of a kind of knowledge, or returns None if the default applies."""
        source = self.setup.knowledge.get(kind)
        return source.open() if source else None

    def reads(self, language: str) -> bool:
        """Whether the system can answer for a text in this language.

        Added frequencies and phrases set no limit, because their starters know any language.
        """
        kinds = self.uses & self.setup.knowledge.keys() & {CONCEPTS, RELATED_TAGS}
        return (language == ENGLISH or not self.is_english_only) and all(
            self.setup.knowledge[kind].language == language for kind in kinds
        )

    def check_reads(self, language: str) -> None:
        if not self.reads(language):
            raise NoModel(
                f"The text is in {name_of(language)}, and {self.name}'s model or knowledge is for "
                "another language."
            )

    def idf(self, language: str) -> Callable[[str], float]:
        """Returns the idf of the added frequencies if they are for this language, or wordfreq's."""
        source = self.setup.knowledge.get(FREQUENCIES)
        if source and source.language == language:
            counts: DocumentCounts = source.open()
            return counts.idf
        return partial(general_idf, language=language)

    def signature(self, *inputs: object) -> str:
        """Returns a cache key for the inputs and this system's profile, settings and knowledge."""
        sources = {
            kind: source.id for kind, source in self.setup.knowledge.items() if kind in self.uses
        }
        settings = self.parameters.model_dump(exclude={"k"})
        return f"{self.name}-{fingerprint(self.profile, settings, sources, inputs)}"

    def _validation_message(self, error: ValidationError) -> str:
        problem = error.errors()[0]
        if not problem["loc"]:
            return f"The settings do not suit {self.name}: {problem['ctx']['error']}."
        name = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            known = ", ".join(self.parameters_type.model_fields)
            return f"{self.name} has no parameter “{name}”. It has: {known}."
        problems = (found for found in error.errors() if found["loc"][:1] == (name,))
        requirement = requirement_of(*problems)
        return f"{name}={problem['input']} does not suit {self.name}: {name} {requirement}."


class System(Method[P], ABC):
    """A tagger."""

    needs_text: ClassVar[bool] = True

    @abstractmethod
    def rank(self, document: Document) -> Iterable[str]:
        """Returns spellings, best first. `tag` removes repeats and keeps the top K."""

    def answers_for(self, document: Document) -> bool:
        has_input = bool(document.title_and_text) or not self.needs_text
        return has_input and self.reads(document.language)

    def tag(self, documents: Sequence[Document]) -> list[list[str]]:
        """Returns at most K tags with distinct keys for each document, best first."""
        return [
            list(document.key.distinct(self.rank(document), self.parameters.k).values())
            if self.answers_for(document)
            else []
            for document in documents
        ]

    def explain(self, document: Document) -> list[Tag]:
        """Returns the same tags as `tag`, with any confidences and reasons."""
        return [Tag(spelling) for spelling in self.tag([document])[0]]


class HasTopics(ABC):
    """A trained method whose topics people can browse."""

    @abstractmethod
    def topic_words(self, count: int) -> list[list[tuple[str, float]]]:
        """Returns each topic's likeliest spellings with their probabilities."""

    @abstractmethod
    def topics_of(self, document: Document) -> NDArray[np.floating]:
        """Returns each topic's share of the document."""

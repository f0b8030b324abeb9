"""The interface of an illustrator, which scores a pool of pictures for a text."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from picturable.images.features import Feature
from picturable.systems.base import Method, P, Parameters
from picturable.text.analysis import Analysis
from picturable.text.profiles import Profile

NO_CAPTION = Analysis("", ())


class Query(NamedTuple):
    title: Analysis
    text: Analysis


class PoolImage(NamedTuple):
    """A picture in the pool, with only the inputs that the illustrator declares that it reads."""

    caption: Analysis
    features: Mapping[Feature, NDArray[Any]]


class IllustratorParameters(Parameters):
    k: int = Field(default=1000, ge=1, le=1000, description="The most pictures kept for one text.")


class Illustrator(Method[P], ABC):
    """It never learns which text is whose: neither a query nor a picture has an id."""

    parameters_type: type[P] = IllustratorParameters  # type: ignore[assignment]
    reads_captions: ClassVar[bool] = False

    @classmethod
    def sees(cls) -> str:
        parts = {"captions": cls.reads_captions, "pixels": cls.looks_at}
        return " and ".join(name for name, is_seen in parts.items() if is_seen)

    @abstractmethod
    def index(self, pool: Iterable[PoolImage]) -> None:
        """Indexes the pool of pictures that later queries are scored against."""

    @abstractmethod
    def scores(self, query: Query) -> NDArray[np.floating]:
        """Returns a score for each picture, in the pool's order. Higher is better."""


def keys_of(*texts: Analysis) -> list[str]:
    return [text.key(word) for text in texts for word in Profile.CONTENT_WORDS.spellings(text)]


def best_first(scores: NDArray[np.floating], is_right: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Returns the pool's indices, best first. Among equal scores, the right picture comes last."""
    return np.lexsort([is_right, -scores])

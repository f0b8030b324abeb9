"""Word overlap (Feng and Lapata 2010, section 6). A word counts once, however often it occurs."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from picturable.systems.illustrators.base import (
    Illustrator,
    IllustratorParameters,
    PoolImage,
    Query,
    keys_of,
)


class Overlap(Illustrator[IllustratorParameters]):
    name = "illustrate-overlap"
    summary = "The picture whose caption shares most words with the text."
    parameters_type = IllustratorParameters
    reads_captions = True

    def index(self, pool: Iterable[PoolImage]) -> None:
        self._captions = [set(keys_of(image.caption)) for image in pool]

    def scores(self, query: Query) -> NDArray[np.floating]:
        words = set(keys_of(*query))
        return np.array([len(caption & words) for caption in self._captions], float)

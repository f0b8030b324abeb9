"""The vector space model (Feng and Lapata 2010, section 6): the cosine of tf*idf vectors.

The paper says only that it follows common practice. Here tf is logarithmic.
"""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from picturable.systems.base import Training
from picturable.systems.illustrators.base import (
    Illustrator,
    IllustratorParameters,
    PoolImage,
    Query,
    keys_of,
)
from picturable.systems.illustrators.terms import DocumentFrequencies, Index


class VectorParameters(IllustratorParameters):
    idf_from: Literal["training", "pool"] = Field(
        default="training", description="The training items and the pool's captions, or only those."
    )


class VectorSpace(Illustrator[VectorParameters]):
    name = "illustrate-vectorspace"
    summary = "The picture whose caption is nearest to the text, by tf·idf and cosine."
    parameters_type = VectorParameters
    reads_captions = True

    _background: DocumentFrequencies | None = None

    @property
    def learns(self) -> bool:
        return self.parameters.idf_from == "training"

    def fit(self, training: Training) -> None:
        self._background = DocumentFrequencies.in_training(training, self.setup.store)

    def index(self, pool: Iterable[PoolImage]) -> None:
        self._captions = Index([keys_of(image.caption) for image in pool], self._background)

    def scores(self, query: Query) -> NDArray[np.floating]:
        return self._captions.cosines(keys_of(*query))

"""Illustration from all that a pool offers. It is in neither paper.

Several comparisons of a caption with a text are weighed by a softmax regression, learnt on pools
of training items. `illustrate-vision` then adds what the pixels say.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from pydantic import Field

from picturable.images.features import Feature
from picturable.systems.base import Training
from picturable.systems.illustrators.base import (
    Illustrator,
    IllustratorParameters,
    PoolImage,
    Query,
    keys_of,
)
from picturable.systems.illustrators.terms import (
    DocumentFrequencies,
    Index,
    Terms,
    pairs_of,
    training_terms,
)
from picturable.systems.illustrators.vision import IllustrateVision

TEXT_PARTS = 5
POOL_SIZE, MAX_POOLS = 450, 8
L2_PENALTY = 0.01
# With little training data, the weights stay near this prior, which is the vector space model
# alone.
PRIOR_WEIGHTS = np.eye(7 + TEXT_PARTS + 1)[0] * 20


class FusedParameters(IllustratorParameters):
    pixel_weight: float = Field(
        default=0.5,
        ge=0,
        le=100,
        description="In log odds, for one deviation of the pixels' score.",
    )


class Comparisons:
    def __init__(self, captions: Sequence[Terms], background: DocumentFrequencies) -> None:
        self._words = Index(captions, background)
        self._pairs = Index(list(map(pairs_of, captions)), background)
        self._lengths = np.log1p(list(map(len, captions)))
        self._squares, self._has_word = self._words.matrix.power(2), self._words.matrix.sign()

    def rows(self, text: Terms) -> NDArray[Any]:
        """Returns a row of features for each caption, which compare the caption with the text."""
        vector = self._words.vector(text)
        cosines, is_in_text = self._words.matrix @ vector, vector > 0
        bounds = [len(text) * part // TEXT_PARTS for part in range(TEXT_PARTS + 1)]
        parts = [self._words.cosines(text[bounds[n] : bounds[n + 1]]) for n in range(TEXT_PARTS)]
        columns = [
            np.sqrt(cosines),
            cosines,
            np.sqrt(self._pairs.cosines(pairs_of(text))),
            self._squares @ is_in_text,
            np.log1p(self._has_word @ (is_in_text * self._words.rarities**2)),
            self._lengths,
            self._words.cosines(text[:TEXT_PARTS]),
            *parts,
            np.max(parts, axis=0),
        ]
        return np.array(columns, np.float32).T


class IllustrateFused(Illustrator[FusedParameters]):
    name = "illustrate-fused"
    summary = "A learned blend of the captions' words and phrases, and of the pixels."
    parameters_type = FusedParameters
    reads_captions = True
    looks_at = frozenset({Feature.SIGLIP})
    is_english_only = True
    learns = True
    worth_trying = {"pixel_weight": "0, 0.5, 1"}

    def fit(self, training: Training) -> None:
        self._vision = IllustrateVision(self.setup)
        self._vision.fit(training)
        self._background = DocumentFrequencies.in_training(training, self.setup.store)

        def build(folder: Path) -> None:
            items = [pair for pair in training_terms(training) if pair[1]][: POOL_SIZE * MAX_POOLS]
            pools = []
            # Pools are runs of consecutive items, which are often alike, as the items of a real
            # pool are.
            for start in range(0, len(items), POOL_SIZE):
                self.setup.checkpoint()
                texts, captions = zip(*items[start : start + POOL_SIZE], strict=True)
                pools.append(
                    np.array(list(map(Comparisons(captions, self._background).rows, texts)))
                )
            np.save(folder / "weights.npy", _train_weights(pools))

        folder = self.setup.store.model(f"fused-{training.items}", build)
        self._weights = np.load(folder / "weights.npy")

    def index(self, pool: Iterable[PoolImage]) -> None:
        pool = list(pool)
        self._vision.index(pool)
        self._captions = Comparisons([keys_of(image.caption) for image in pool], self._background)

    def scores(self, query: Query) -> NDArray[np.floating]:
        scores: NDArray[np.floating] = self._captions.rows(keys_of(*query)) @ self._weights
        if weight := self.parameters.pixel_weight:
            scores += weight * self._vision.scores(query)
        return scores


def _train_weights(pools: Sequence[NDArray[Any]]) -> NDArray[np.float64]:
    """Fits the softmax regression.

    Each pool has the shape (texts, captions, features), with each text's own caption on the
    diagonal.
    """
    from scipy.optimize import minimize

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        moved = weights - PRIOR_WEIGHTS
        total, gradient = L2_PENALTY * moved @ moved, 2 * L2_PENALTY * moved
        for pool in pools:
            logs = scipy.special.log_softmax(pool @ weights.astype(np.float32), axis=1)
            total -= np.trace(logs, dtype=float)
            gradient += np.exp(logs).ravel() @ pool.reshape(-1, len(weights)) - np.trace(pool)
        return float(total), gradient

    return minimize(loss, PRIOR_WEIGHTS, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x

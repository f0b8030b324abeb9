"""Illustration from pixels alone, in SigLIP's space. It is in neither paper.

SigLIP reads only 64 tokens, so it is given the title and the text's keywords. The whole text speaks
through a ridge regression from tf*idf to the training pictures' vectors. The two count equally.
"""

import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picturable.images import siglip
from picturable.images.features import Feature
from picturable.systems.base import Training
from picturable.systems.baselines.tf import by_frequency
from picturable.systems.illustrators.base import (
    Illustrator,
    IllustratorParameters,
    PoolImage,
    Query,
    keys_of,
)
from picturable.systems.illustrators.terms import Index
from picturable.text.indexes.frequencies import general_idf
from picturable.text.profiles import Profile

MAX_KEYWORDS = 8
RIDGE_PENALTY = 0.5
# The regression's cost grows with the cube of the number of items.
MAX_TRAINING_ITEMS = 4000


class IllustrateVision(Illustrator[IllustratorParameters]):
    name = "illustrate-vision"
    summary = "The picture that looks most like the text, by SigLIP."
    looks_at = frozenset({Feature.SIGLIP})
    is_english_only = True
    learns = True

    def fit(self, training: Training) -> None:
        def build(folder: Path) -> None:
            texts, vectors = [], []
            for example in islice(training.examples(), MAX_TRAINING_ITEMS):
                document = example.document
                # The caption counts four times, because it says far more about the picture than the
                # text.
                texts.append(keys_of(document.title, document.text) + 4 * keys_of(example.caption))
                vectors.append(document.features(Feature.SIGLIP))
            pictures = np.reshape(vectors, (-1, siglip.DIMENSIONS))
            mean, matrix = pictures.sum(axis=0) / max(len(pictures), 1), Index(texts).matrix
            kernel = (matrix @ matrix.T).toarray() + RIDGE_PENALTY * np.eye(len(texts))
            dual = np.linalg.solve(kernel, _unit_rows(pictures - mean))
            np.savez(folder / "ridge.npz", mean=mean, dual=dual.astype(np.float32))
            (folder / "texts.json").write_text(json.dumps(texts))

        folder = self.setup.store.model(f"text-to-picture-{training.items}", build)
        self._ridge = dict(np.load(folder / "ridge.npz"))
        self._texts = Index(json.loads((folder / "texts.json").read_bytes()))

    def index(self, pool: Iterable[PoolImage]) -> None:
        self._pictures = np.array([image.features[Feature.SIGLIP] for image in pool])
        self._centred = _unit_rows(self._pictures - self._ridge["mean"])

    def scores(self, query: Query) -> NDArray[np.floating]:
        nouns = [word for part in query for word in Profile.NOUNS_AND_PHRASES.spellings(part)]
        keywords = ", ".join(by_frequency(nouns, query.text.key, general_idf)[:MAX_KEYWORDS])
        prompts = [prompt.lower() for prompt in (query.title.text, keywords) if prompt]
        prompt_vector = siglip.text_vectors(prompts).sum(axis=0)
        predicted_vector = (
            self._texts.cosines(keys_of(*query)).astype(np.float32) @ self._ridge["dual"]
        )
        return _standardise(
            _standardise(self._pictures @ prompt_vector)
            + _standardise(self._centred @ predicted_vector)
        )


def _unit_rows(rows: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9))


def _standardise(scores: NDArray[Any]) -> NDArray[Any]:
    return np.asarray((scores - scores.mean()) / max(scores.std(), 1e-9))

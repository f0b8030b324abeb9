"""The continuous relevance model (Lavrenko et al. 2003), on the grid of Feng and Lapata 2008.

Every training picture s is one component of a mixture, and a word scores Σ_s P(s | V) P(w | s).
"""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
import scipy
from pydantic import Field

from picturable.images.features import Feature
from picturable.systems.base import Document, System, Training
from picturable.systems.baselines.tf import by_frequency
from picturable.systems.topic_models.regions import Regions
from picturable.systems.topic_models.words import Bags, Floats, WordParameters


class RelevanceParameters(WordParameters):
    kernel_width: float = Field(
        default=100, ge=0.01, le=1e6, description="The kernel's variance, on standardised features."
    )
    smoothing: float = Field(
        default=10, ge=0.001, le=1e6, description="How far a caption leans towards all captions."
    )


P = TypeVar("P", bound=RelevanceParameters)


class RelevanceModel(System[P]):
    learns = True
    needs_gold = True
    looks_at = frozenset({Feature.GRID})

    def fit(self, training: Training) -> None:
        self.bags = Bags.of(training, self.parameters, self.setup.store)
        self.bags.require_captions(self.name)
        self.regions = Regions.of(training, self.setup.store)
        # The shape is (regions, features, items), so that the sums below run along long rows.
        self._training_regions = np.ascontiguousarray(self.regions.pictures.transpose(1, 2, 0))
        self._half_norms = (self._training_regions**2).sum(axis=1, keepdims=True) / 2

    def relevance(self, document: Document) -> Floats | None:
        """Returns P(s | V) for each training item s, or None for a blank picture."""
        regions = self.regions.scaled(document)
        if regions is None:
            return None
        # This is the log of a Gaussian kernel, without the terms that are the same for every s.
        logs = (regions @ self._training_regions - self._half_norms) / self.parameters.kernel_width
        peaks = logs.max(axis=0)
        sums = np.exp(np.maximum(logs - peaks, -80)).sum(axis=0)
        return np.asarray(
            scipy.special.softmax((peaks + np.log(sums)).sum(axis=0, dtype=np.float64))
        )


class Lavrenko(RelevanceModel[RelevanceParameters]):
    name = "lavrenko"
    summary = "The caption words of training pictures that look alike."
    parameters_type = RelevanceParameters
    worth_trying = {"kernel_width": "3, 10, 30, 100, 300, 1000", "smoothing": "1, 10, 100"}

    def rank(self, document: Document) -> Iterable[str]:
        relevance = self.relevance(document)
        if relevance is None:
            return by_frequency(self.profile.spellings(document.text), document.key)
        captions, mu = self.bags.captions, self.parameters.smoothing
        weights = relevance / (mu + captions.sum(axis=1))
        background = captions.sum(axis=0) / captions.sum()
        scores = weights @ captions + mu * weights.sum() * background
        return self.bags.vocabulary.best_first(scores, self.profile)

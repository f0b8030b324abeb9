"""Correspondence LDA (Blei and Jordan 2003), by mean-field variational EM.

Each region draws a topic, and its features from that topic's Gaussian. Each word picks one of the
regions, and is drawn from its topic. Feng and Lapata do not say which regions they use; here they
are the tiles of their grid.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy
from pydantic import Field

from picturable.images.features import Feature
from picturable.systems.base import Document, HasTopics, System, Training
from picturable.systems.baselines.tf import by_frequency
from picturable.systems.store import fingerprint
from picturable.systems.topic_models.annotations import AnnotationParameters
from picturable.systems.topic_models.regions import Regions
from picturable.systems.topic_models.sizes import topic_count
from picturable.systems.topic_models.words import Bags, Floats

PAPER_TOPICS = 50
ALPHA = 0.1
MIN_VARIANCE = 0.01
PASSES = 30
UPDATES_PER_PASS = 3
INFERENCE_UPDATES = 20


class CorrLdaParameters(AnnotationParameters):
    word_prior: float = Field(
        default=1, ge=0.001, le=1000, description="The smoothing of each topic's words, eta."
    )


class Model(NamedTuple):
    means: Floats
    variances: Floats
    """`means` and `variances` both have the shape (topics, features)."""
    rho: Floats
    """The parameters of each topic's Dirichlet over words, with the shape (words, topics)."""

    def log_densities(self, regions: Floats) -> Floats:
        """Returns the Gaussian log densities, with the shape (regions, topics)."""
        precisions = 1 / self.variances
        constants = (self.means**2 * precisions + np.log(2 * math.pi * self.variances)).sum(axis=1)
        squares = regions**2 @ precisions.T - 2 * regions @ (self.means * precisions).T
        return np.asarray(-(squares + constants) / 2)


def em(
    pictures: Floats, annotations: scipy.sparse.csr_array, topics: int, eta: float, seed: int
) -> Iterator[tuple[Model, float]]:
    """Yields the model and the evidence lower bound after each pass, indefinitely.

    Every update maximises the bound in its own variables and starts where the last pass ended, so
    the bound cannot fall. For each item, phi has the shape (regions, topics) and lambda has the
    shape (words, regions).
    """
    regions = pictures.reshape(-1, pictures.shape[-1]).astype(np.float64)
    phi = _initial_phi(regions, topics, seed).reshape(len(pictures), -1, topics)
    model = _m_step(regions, phi, eta + annotations.T @ phi.mean(axis=1))
    log_densities = model.log_densities(regions).reshape(phi.shape)
    while True:
        log_beta = scipy.special.digamma(model.rho) - scipy.special.digamma(model.rho.sum(axis=0))
        rho, entropy = np.full_like(model.rho, eta), 0.0
        for item, densities in enumerate(log_densities):
            cells = slice(*annotations.indptr[item : item + 2])
            words, counts = annotations.indices[cells], annotations.data[cells, None]
            logs = log_beta[words]
            for _ in range(UPDATES_PER_PASS):
                lambda_ = _softmax(logs @ phi[item].T)
                phi[item] = _update_phi(phi[item], densities + (counts * lambda_).T @ logs)
            rho[words] += (counts * lambda_) @ phi[item]
            entropy += (counts * scipy.special.entr(lambda_)).sum()
        model = _m_step(regions, phi, rho)
        log_densities = model.log_densities(regions).reshape(phi.shape)
        bound = (
            (phi * log_densities + scipy.special.entr(phi)).sum()
            + entropy
            - annotations.sum() * math.log(phi.shape[1])
            + _dirichlet_evidence(ALPHA + phi.sum(axis=1), ALPHA)
            + _dirichlet_evidence(rho.T, eta)
        )
        yield model, float(bound)


class CorrLda(System[CorrLdaParameters], HasTopics):
    name = "corrlda"
    summary = "The words that go with the topics of the picture's regions."
    parameters_type = CorrLdaParameters
    learns = True
    needs_gold = True
    looks_at = frozenset({Feature.GRID})
    worth_trying = {"topics": "20, 50, 100", "word_prior": "0.1, 1"}

    def fit(self, training: Training) -> None:
        parameters = self.parameters
        bags = Bags.of(training, parameters, self.setup.store)
        annotations = parameters.annotations(bags, self.name)
        self.vocabulary, self.regions = bags.vocabulary, Regions.of(training, self.setup.store)
        topics = topic_count(parameters.topics, PAPER_TOPICS, bags.items)
        passes = PASSES if parameters.passes == "auto" else parameters.passes

        def build(folder: Path) -> None:
            models = em(
                self.regions.pictures, annotations, topics, parameters.word_prior, parameters.seed
            )
            for model, _ in islice(models, passes):
                self.setup.checkpoint()
                last = model
            np.savez(folder / "corrlda.npz", allow_pickle=False, **last._asdict())

        recipe = (
            bags.name,
            topics,
            parameters.words,
            passes,
            parameters.word_prior,
            parameters.seed,
        )
        folder = self.setup.store.model(f"corrlda-{fingerprint(*recipe)}", build)
        self.model = Model(**np.load(folder / "corrlda.npz"))
        was_seen = annotations.sum(axis=0)[:, None] > 0
        self._beta = was_seen * self.model.rho / self.model.rho.sum(axis=0)

    def rank(self, document: Document) -> Iterable[str]:
        if not (topics := self.topics_of(document)).any():
            return by_frequency(self.profile.spellings(document.text), document.key)
        return self.vocabulary.best_first(self._beta @ topics, self.profile)

    def topic_words(self, count: int) -> list[list[tuple[str, float]]]:
        return self.vocabulary.top_words(self._beta, count)

    def topics_of(self, document: Document) -> Floats:
        """Returns the mean of phi over the regions, or zeros for a blank picture."""
        regions = self.regions.scaled(document)
        if regions is None:
            return np.zeros(len(self.model.means))
        densities = self.model.log_densities(regions)
        phi = _softmax(densities)
        for _ in range(INFERENCE_UPDATES):
            phi = _update_phi(phi, densities)
        return np.asarray(phi.mean(axis=0))


def _initial_phi(regions: Floats, topics: int, seed: int) -> Floats:
    from sklearn.cluster import MiniBatchKMeans

    clusters = MiniBatchKMeans(min(topics, len(regions)), random_state=seed, n_init=1)
    return np.asarray(np.eye(topics)[clusters.fit_predict(regions)])


def _update_phi(phi: Floats, log_likelihoods: Floats) -> Floats:
    gamma = ALPHA + phi.sum(axis=0)
    return _softmax(log_likelihoods + scipy.special.digamma(gamma))


def _m_step(regions: Floats, phi: Floats, rho: Floats) -> Model:
    shares = phi.reshape(len(regions), -1).T
    sizes = np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    means = shares @ regions / sizes
    return Model(means, np.maximum(shares @ regions**2 / sizes - means**2, MIN_VARIANCE), rho)


def _dirichlet_evidence(posteriors: Floats, prior: float) -> float:
    """Returns the Dirichlet terms of the lower bound, with each row of `posteriors` optimal."""
    rows, size = posteriors.shape
    after = (
        scipy.special.gammaln(posteriors).sum()
        - scipy.special.gammaln(posteriors.sum(axis=1)).sum()
    )
    return float(
        after - rows * (size * scipy.special.gammaln(prior) - scipy.special.gammaln(size * prior))
    )


def _softmax(logs: Floats) -> Floats:
    """The softmax of each row. The floor avoids subnormal numbers, which are many times slower."""
    weights = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -100))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))

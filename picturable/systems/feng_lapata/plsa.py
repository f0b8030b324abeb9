"""PLSA-words (Monay and Gatica-Perez 2007), the asymmetric PLSA of Feng and Lapata 2010.

Topics are learnt from words alone. With each item's P(z | d) then held fixed, the visual terms'
P(v | z) are fitted. A new picture is folded in through those, and its topics give the words.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy
from pydantic import Field

from picturable.images.features import Feature
from picturable.systems.base import Document, HasTopics, System, Training
from picturable.systems.store import fingerprint
from picturable.systems.topic_models.annotations import AnnotationParameters
from picturable.systems.topic_models.sizes import topic_count
from picturable.systems.topic_models.visual_terms import VisualTermCount, VisualTerms
from picturable.systems.topic_models.words import Bags, Floats

PAPER_TOPICS = 200
PAPER_VISUAL_TERMS = 2000
MAX_PASSES = 100
HELD_OUT_SHARE = 0.1
PATIENCE_PASSES = 10
MIN_PROBABILITY = 1e-12
CELLS_PER_BLOCK = 10_000


class PlsaParameters(AnnotationParameters):
    visual_terms: VisualTermCount = "auto"
    folding_passes: int = Field(
        default=3, ge=1, le=1000, description="Of EM, to find a new picture's topics."
    )


class Aspects(NamedTuple):
    topic_given_item: Floats
    """P(z | d), with the shape (items, topics)."""
    term_given_topic: Floats
    """P(term | z), with the shape (terms, topics)."""

    def probabilities(self, counts: scipy.sparse.coo_array) -> Floats:
        """Returns P(term | item) for each stored cell of `counts`."""
        probabilities = np.empty(counts.nnz)
        for start in range(0, counts.nnz, CELLS_PER_BLOCK):
            block = slice(start, start + CELLS_PER_BLOCK)
            topics = self.topic_given_item[counts.row[block]]
            probabilities[block] = np.einsum(
                "ij,ij->i", topics, self.term_given_topic[counts.col[block]]
            )
        return np.maximum(probabilities, MIN_PROBABILITY)

    def log_likelihood(self, counts: scipy.sparse.coo_array) -> float:
        return float(counts.data @ np.log(self.probabilities(counts)))


def em(
    counts: scipy.sparse.coo_array, model: Aspects, *, topics_are_fixed: bool
) -> Iterator[Aspects]:
    """Yields the model after each EM pass, indefinitely. P(z | d, w) is never stored."""
    while True:
        topics, terms = model
        ratios = counts.copy()
        ratios.data = counts.data / model.probabilities(counts)
        model = Aspects(
            topics if topics_are_fixed else _normalised(topics * (ratios @ terms), axis=1),
            _normalised(terms * (ratios.T @ topics), axis=0),
        )
        yield model


def fold_in(counts: Floats, term_given_topic: Floats, passes: int) -> Floats:
    terms = np.flatnonzero(counts)
    likelihoods = term_given_topic[terms]
    topics: Floats = np.full(likelihoods.shape[1], 1 / likelihoods.shape[1])
    for _ in range(passes):
        topics = _normalised(topics * ((counts[terms] / (likelihoods @ topics)) @ likelihoods), 0)
    return topics


class Plsa(System[PlsaParameters], HasTopics):
    name = "plsa"
    summary = "The words of the caption topics that best explain the picture."
    parameters_type = PlsaParameters
    learns = True
    needs_gold = True
    looks_at = frozenset({Feature.SIFT})
    worth_trying = {"topics": "50, 200", "visual_terms": "750, 2000"}

    def fit(self, training: Training) -> None:
        parameters = self.parameters
        bags = Bags.of(training, parameters, self.setup.store)
        words = parameters.annotations(bags, self.name).tocoo()
        self.vocabulary = bags.vocabulary
        self.terms = VisualTerms.of(
            training, parameters.visual_terms, PAPER_VISUAL_TERMS, parameters.seed, self.setup
        )
        topics = topic_count(parameters.topics, PAPER_TOPICS, bags.items)

        def build(folder: Path) -> None:
            random, pictures = np.random.default_rng(parameters.seed), self.terms.pictures.tocoo()
            start = Aspects(
                random.dirichlet(np.ones(topics), bags.items),
                random.dirichlet(np.ones(words.shape[1]), topics).T.copy(),
            )
            textual = self._fit(words, lambda counts: em(counts, start, topics_are_fixed=False))
            uniform = _normalised(np.ones((pictures.shape[1], topics)), axis=0)
            fixed = Aspects(textual.topic_given_item, uniform)
            visual = self._fit(pictures, lambda counts: em(counts, fixed, topics_are_fixed=True))
            np.savez(
                folder / "plsa.npz",
                words=textual.term_given_topic,
                terms=visual.term_given_topic,
                usual_topics=textual.topic_given_item.mean(axis=0),
            )

        recipe = (
            bags.name,
            self.terms.name,
            topics,
            parameters.words,
            parameters.passes,
            parameters.seed,
        )
        folder = self.setup.store.model(f"plsa-{fingerprint(*recipe)}", build)
        self.model: dict[str, Floats] = dict(np.load(folder / "plsa.npz"))
        self._was_seen = words.sum(axis=0) > 0

    def rank(self, document: Document) -> Iterator[str]:
        probabilities = self.model["words"] @ self.topics_of(document)
        return self.vocabulary.best_first(probabilities * self._was_seen, self.profile)

    def topic_words(self, count: int) -> list[list[tuple[str, float]]]:
        return self.vocabulary.top_words(self.model["words"], count)

    def topics_of(self, document: Document) -> Floats:
        """Infers topics from the picture, or from the text if the picture has no key points."""
        passes = self.parameters.folding_passes
        if (terms := self.terms.counts(document.features(Feature.SIFT))).any():
            return fold_in(terms, self.model["terms"], passes)
        if (words := self.vocabulary.counts(document.title, document.text) * self._was_seen).any():
            return fold_in(words, self.model["words"], passes)
        return self.model["usual_topics"]

    def _fit(
        self,
        counts: scipy.sparse.coo_array,
        passes_over: Callable[[scipy.sparse.coo_array], Iterator[Aspects]],
    ) -> Aspects:
        passes = self.parameters.passes
        models = passes_over(counts)
        for _ in range(self._best_passes(counts, passes_over) if passes == "auto" else passes):
            self.setup.checkpoint()
            model = next(models)
        return model

    def _best_passes(
        self,
        counts: scipy.sparse.coo_array,
        passes_over: Callable[[scipy.sparse.coo_array], Iterator[Aspects]],
    ) -> int:
        """Returns the number of passes that maximises the likelihood of held-out tokens.

        PLSA has no prior, so it overfits unless it is stopped early.
        """
        held = np.random.default_rng(self.parameters.seed).binomial(
            counts.data.astype(int), HELD_OUT_SHARE
        )
        kept, held_out = (
            scipy.sparse.coo_array((data, counts.coords), counts.shape)
            for data in (counts.data - held, held)
        )
        likelihoods: list[float] = []
        for model in islice(passes_over(kept), MAX_PASSES):
            self.setup.checkpoint()
            likelihoods.append(model.log_likelihood(held_out))
            if len(likelihoods) - np.argmax(likelihoods) > PATIENCE_PASSES:
                break
        return int(np.argmax(likelihoods)) + 1


def _normalised(weights: Floats, axis: int) -> Floats:
    floored = weights + MIN_PROBABILITY
    return np.asarray(floored / floored.sum(axis=axis, keepdims=True))

"""MixLDA (Feng and Lapata 2010, section 5): LDA over words and visual terms together.

A training document is an item's caption, title, text and visual terms. Tags are the likeliest words
of the whole vocabulary, whether or not the text has them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Self, TypeVar

import numpy as np
import scipy
from pydantic import Field, model_validator

from picturable.images.features import Feature
from picturable.systems.base import Document, HasTopics, Method, System, Training
from picturable.systems.topic_models.lda import Lda, LdaParameters
from picturable.systems.topic_models.visual_terms import VisualTermCount, VisualTerms
from picturable.systems.topic_models.words import Bags, Floats

PAPER_TOPICS = 1000


class MixedParameters(LdaParameters):
    visual_terms: VisualTermCount = "auto"


P = TypeVar("P", bound=MixedParameters)


class MixedTopics(Method[P], HasTopics):
    """The model, which serves for tagging and for illustration. Words come first in its terms."""

    learns = True
    looks_at = frozenset({Feature.SIFT})
    paper_visual_terms: ClassVar[int]

    def fit(self, training: Training) -> None:
        parameters = self.parameters
        bags = Bags.of(training, parameters, self.setup.store)
        self.vocabulary = bags.vocabulary
        self.terms = VisualTerms.of(
            training, parameters.visual_terms, self.paper_visual_terms, parameters.seed, self.setup
        )
        documents = scipy.sparse.hstack([bags.documents, self.terms.pictures], format="csr")
        source = (bags.name, self.terms.name)
        self.lda = Lda.trained(documents, source, parameters, PAPER_TOPICS, self.setup)

    def topic_words(self, count: int) -> list[list[tuple[str, float]]]:
        return self.vocabulary.top_words(self.lda.word_given_topic, count)

    def topics_of(self, document: Document) -> Floats:
        return self.lda.topics_of(np.concatenate(self.bags_of(document)))

    def bags_of(self, document: Document) -> tuple[Floats, Floats]:
        words = self.vocabulary.counts(document.title, document.text)
        return words, self.terms.counts(document.features(Feature.SIFT))


class MixLdaParameters(MixedParameters):
    mixed_weight: float = Field(
        default=0.84, ge=0, le=1, description="q1 of equation 9. The three are scaled to sum to 1."
    )
    text_weight: float = Field(default=0.12, ge=0, le=1, description="q2, for the text alone.")
    image_weight: float = Field(default=0.04, ge=0, le=1, description="q3, for the picture alone.")

    @model_validator(mode="after")
    def _has_some_weight(self) -> Self:
        if not self.mixed_weight + self.text_weight + self.image_weight:
            raise ValueError("the three weights are all 0")
        return self


class MixLda(MixedTopics[MixLdaParameters], System[MixLdaParameters]):
    name = "mixlda"
    summary = "The likeliest words under topics that text and picture share."
    parameters_type = MixLdaParameters
    paper_visual_terms = 750
    worth_trying = {"topics": "300, 1000", "text_weight": "0.12, 0.5", "image_weight": "0, 0.04"}

    def rank(self, document: Document) -> Iterator[str]:
        """Ranks the vocabulary by equation 8 of the paper."""
        word_given_topic = self.lda.word_given_topic[: len(self.vocabulary)]
        probabilities = word_given_topic @ self.smoothed_topics(document)
        return self.vocabulary.best_first(probabilities, self.profile)

    def smoothed_topics(self, document: Document) -> Floats:
        """Mixes topics by equation 9. If the picture has no key points, only the text is used."""
        words, terms = self.bags_of(document)
        text = self.lda.topics_of(np.concatenate([words, 0 * terms]))
        if not terms.any():
            return text
        mixed = self.lda.topics_of(np.concatenate([words, terms]))
        image = self.lda.topics_of(np.concatenate([0 * words, terms]))
        parameters = self.parameters
        total = (
            parameters.mixed_weight * mixed
            + parameters.text_weight * text
            + parameters.image_weight * image
        )
        return np.asarray(total / total.sum())

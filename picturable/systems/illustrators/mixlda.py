"""Illustration by MixLDA (Feng and Lapata 2010, section 5), from the pool's pixels alone.

Equation 10 ranks the visual terms for a text, and the picture that has most of the top 30 wins. The
paper leaves open how they are counted. Here each counts once, and their probabilities break ties.
"""

from collections.abc import Iterable

import numpy as np
from pydantic import Field

from picturable.images.features import Feature
from picturable.systems.feng_lapata.mixlda import MixedParameters, MixedTopics
from picturable.systems.illustrators.base import (
    Illustrator,
    IllustratorParameters,
    PoolImage,
    Query,
)
from picturable.systems.topic_models.words import Floats


class OverlapParameters(IllustratorParameters, MixedParameters):
    top_terms: int = Field(
        default=30, ge=1, le=5000, description="The visual terms that a text asks for."
    )


class IllustrateMixLda(MixedTopics[OverlapParameters], Illustrator[OverlapParameters]):
    name = "illustrate-mixlda"
    summary = "The picture with most of the visual terms that the text's topics expect."
    parameters_type = OverlapParameters
    reads_captions = False
    paper_visual_terms = 2000
    worth_trying = {"visual_terms": "750, 2000", "top_terms": "10, 30, 100"}

    def index(self, pool: Iterable[PoolImage]) -> None:
        self._has_term = np.array(
            [self.terms.counts(image.features[Feature.SIFT]) > 0 for image in pool]
        )

    def scores(self, query: Query) -> Floats:
        words = self.vocabulary.counts(*query)
        # Words come first among the model's terms, so they need no padding.
        probabilities = self.lda.word_given_topic[len(words) :] @ self.lda.topics_of(words)
        top = np.argsort(-probabilities, kind="stable")[: self.parameters.top_terms]
        return np.asarray((self._has_term[:, top] * (1 + probabilities[top].astype(float))).sum(1))

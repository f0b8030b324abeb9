"""Illustration by TxtLDA (Feng and Lapata 2010, section 6): P(caption | text), through topics.

The paper's product over a caption's words favours short captions, so the default is their mean.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

import numpy as np
import scipy
from pydantic import Field

from picturable.systems.feng_lapata.txtlda import TextTopics
from picturable.systems.illustrators.base import (
    Illustrator,
    IllustratorParameters,
    PoolImage,
    Query,
)
from picturable.systems.topic_models.lda import LdaParameters
from picturable.systems.topic_models.words import Floats


class CaptionParameters(IllustratorParameters, LdaParameters):
    caption_score: Literal["mean", "product"] = Field(
        default="mean", description="The mean log probability of its words, or the paper's product."
    )


class IllustrateTxtLda(TextTopics[CaptionParameters], Illustrator[CaptionParameters]):
    name = "illustrate-txtlda"
    summary = "The picture whose caption is likeliest under the text's LDA topics."
    parameters_type = CaptionParameters
    reads_captions = True

    def index(self, pool: Iterable[PoolImage]) -> None:
        rows = [
            scipy.sparse.csr_array(self.vocabulary.counts(image.caption)[None]) for image in pool
        ]
        self._captions = scipy.sparse.vstack(rows, format="csr")
        self._lengths: Floats = self._captions.sum(axis=1)

    def scores(self, query: Query) -> Floats:
        topics = self.lda.topics_of(self.vocabulary.counts(*query))
        logs = self._captions @ np.log(self.lda.word_given_topic @ topics, dtype=float)
        if self.parameters.caption_score == "mean":
            logs /= np.maximum(self._lengths, 1)
        # A caption with no known words would otherwise get the highest probability of all.
        return np.where(self._lengths > 0, logs, -np.inf)

"""The choice of words that PLSA and CorrLDA train on (Feng and Lapata 2010, section 7)."""

from __future__ import annotations

from typing import Literal

import scipy
from pydantic import Field

from picturable.systems.topic_models.sizes import Passes, Topics
from picturable.systems.topic_models.words import Bags, WordParameters


class AnnotationParameters(WordParameters):
    topics: Topics = "auto"
    words: Literal["captions", "captions+documents"] = Field(
        default="captions", description="The words that the model is trained on."
    )
    passes: Passes = "auto"

    def annotations(self, bags: Bags, system: str) -> scipy.sparse.csr_array:
        if self.words == "captions" or not bags.texts.nnz:
            bags.require_captions(system)
            return bags.captions
        return bags.documents

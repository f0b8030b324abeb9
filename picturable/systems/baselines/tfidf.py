"""The tf*idf baseline (Leong et al., section 6).

The paper takes idf from the British National Corpus, and gives no formula.
"""

from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import Field

from picturable.systems.base import FREQUENCIES, Document, Parameters, System, Training
from picturable.systems.baselines.tf import by_frequency
from picturable.text.indexes.frequencies import DocumentCounts, Frequencies, GeneralEnglish


class TfIdfParameters(Parameters):
    idf: Literal["general", "training"] = Field(
        default="general",
        description="Where idf is counted: in general English, or in the training texts.",
    )


class TfIdf(System[TfIdfParameters]):
    name = "tfidf"
    summary = "Words that are frequent in the text and rare elsewhere."
    parameters_type = TfIdfParameters

    @cached_property
    def frequencies(self) -> Frequencies:
        return self.added(FREQUENCIES) or GeneralEnglish()

    @property
    def uses(self) -> set[str]:
        return set() if self.learns else {FREQUENCIES}

    @property
    def learns(self) -> bool:
        return self.parameters.idf == "training"

    def fit(self, training: Training) -> None:
        def build(folder: Path) -> None:
            texts = (
                self.profile.spellings(example.document.text) for example in training.examples()
            )
            DocumentCounts.of(texts).save(folder)

        folder = self.setup.store.model(self.signature(training.items), build)
        self.frequencies = DocumentCounts.load(folder)

    def rank(self, document: Document) -> list[str]:
        return by_frequency(self.profile.spellings(document.text), self.frequencies.idf)

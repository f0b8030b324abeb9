"""The tf*idf baseline (Leong et al., section 6).

The paper takes idf from the British National Corpus, and gives no formula.
"""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from picturable.systems.base import FREQUENCIES, Document, Parameters, System, Training
from picturable.systems.baselines.tf import by_frequency
from picturable.text.analysis import Analysis
from picturable.text.indexes.frequencies import DocumentCounts


class TfIdfParameters(Parameters):
    idf: Literal["general", "training"] = Field(
        default="general",
        description="Where idf is counted: in the language at large, or in the training texts.",
    )


class TfIdf(System[TfIdfParameters]):
    name = "tfidf"
    summary = "Words that are frequent in the text and rare elsewhere."
    parameters_type = TfIdfParameters

    @property
    def uses(self) -> set[str]:
        return set() if self.learns else {FREQUENCIES}

    @property
    def learns(self) -> bool:
        return self.parameters.idf == "training"

    def fit(self, training: Training) -> None:
        def build(folder: Path) -> None:
            texts = (example.document.text for example in training.examples())
            keys = (map(text.key, self.profile.spellings(text)) for text in texts)
            DocumentCounts.of(keys).save(folder)

        folder = self.setup.store.model(self.signature(training.items), build)
        self._counts = DocumentCounts.load(folder)

    def rank(self, document: Document) -> list[str]:
        return self.by_tfidf(document.text)

    def by_tfidf(self, text: Analysis) -> list[str]:
        idf = replace(self._counts, key=text.key).idf if self.learns else self.idf(text.language)
        return by_frequency(self.profile.spellings(text), text.key, idf)

"""Topical modelling (Leong et al., section 5.3), with the Pachinko allocation of `pachinko.py`.

The paper names no corpus and does not define "dominant". Here the model is trained on the training
items' texts, the dominant pair is the one that holds most of a text's tokens, and the text's own
candidates are ranked by their probability in that pair's sub-topic. A phrase takes its words' mean.
"""

import json
from pathlib import Path
from statistics import fmean

from pydantic import Field

from picturable.systems.base import Document, Parameters, System, Training
from picturable.systems.candidates import best_first, phrases_under, profile_candidates


class PamParameters(Parameters):
    super_topics: int = Field(default=50, ge=1, le=500, description="The paper's 50.")
    sub_topics: int = Field(default=100, ge=1, le=2000, description="The paper's 100.")
    sweeps: int = Field(default=200, ge=1, le=10_000, description="Passes of the Gibbs sampler.")


class Pam(System[PamParameters]):
    name = "pam"
    summary = "The likeliest words of the text's dominant topic, by Pachinko allocation."
    parameters_type = PamParameters

    @property
    def uses(self) -> set[str]:
        return phrases_under(self.profile)

    @property
    def learns(self) -> bool:
        return True

    def fit(self, training: Training) -> None:
        from picturable.systems.topic_models import pachinko  # Numba is slow to import.

        def build(folder: Path) -> None:
            numbers: dict[str, int] = {}
            documents = [
                [numbers.setdefault(word, len(numbers)) for word in self._words(example.document)]
                for example in training.examples()
            ]
            parameters = self.parameters
            shape = (parameters.super_topics, parameters.sub_topics)
            checkpoint = self.setup.checkpoint
            model = pachinko.train(
                documents, shape, parameters.sweeps, parameters.seed, lambda _: checkpoint()
            )
            model.save(folder)
            (folder / "words.json").write_text(json.dumps(numbers))

        self._signature = self.signature(training.items)
        folder = self.setup.store.model(self._signature, build)
        self.model = pachinko.Pachinko.load(folder)
        self.numbers: dict[str, int] = json.loads((folder / "words.json").read_bytes())

    def rank(self, document: Document) -> list[str]:
        return self.setup.store.ranking(
            self._signature, document.text, lambda: self._rank(document)
        )

    def _rank(self, document: Document) -> list[str]:
        known = [self.numbers[word] for word in self._words(document) if word in self.numbers]
        pairs = self.model.pairs_of(known, self.parameters.seed)
        dominant_sub_topic = pairs.argmax() % self.parameters.sub_topics
        probabilities = self.model.word_given_sub[:, dominant_sub_topic]

        def probability(word: str) -> float:
            return float(probabilities[self.numbers[word]]) if word in self.numbers else 0

        candidates = profile_candidates(document, self.profile).values()
        scored = ((candidate, fmean(map(probability, candidate.words))) for candidate in candidates)
        return [spelling for spelling, _ in best_first(scored)]

    def _words(self, document: Document) -> list[str]:
        return list(map(document.key, self.profile.spellings(document.text)))

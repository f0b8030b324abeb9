"""The extended relevance model (Feng and Lapata 2008): ExtModel, or ExtRel in the 2010 paper.

    P(w | s) = weight * P(w | caption of s) + (1 - weight) * P(w | document)

As printed, the document is the training item's. But the paper's own examples have rare words of the
test document, which that could not give. So the test document is the default here.
"""

import math
from collections import Counter
from typing import Literal

import numpy as np
from pydantic import Field

from picturable.systems.base import Document, HasTopics, Training
from picturable.systems.feng_lapata.lavrenko import RelevanceModel, RelevanceParameters
from picturable.systems.topic_models.lda import Lda, LdaParameters
from picturable.systems.topic_models.words import Floats

MAX_DOCUMENT_WORDS = 100
PAPER_TOPICS = 20
LIKELIEST_TOPICS = 3


class ExtParameters(RelevanceParameters, LdaParameters):
    caption_weight: float = Field(
        default=0.1, ge=0, le=1, description="The captions' share, against the document's."
    )
    document: Literal["test", "training"] = Field(
        default="test", description="Whose text gives P(w | document)."
    )
    topical_words: int = Field(
        default=1500,
        ge=0,
        le=100_000,
        description="So many of a topic's top words count as topical. 0 turns re-ranking off.",
    )


class ExtModel(RelevanceModel[ExtParameters], HasTopics):
    name = "extmodel"
    summary = "The relevance model with the text's own words, re-ranked by LDA."
    parameters_type = ExtParameters
    worth_trying = {"caption_weight": "0.02, 0.1, 0.5", "topical_words": "0, 500, 1500"}

    def fit(self, training: Training) -> None:
        super().fit(training)
        texts, source = self.bags.texts, (self.bags.name, "texts")
        self.lda = Lda.trained(texts, source, self.parameters, PAPER_TOPICS, self.setup)
        self._keys = list(self.bags.vocabulary.numbers)
        self._has_word = self.bags.captions.sign()
        self._in_captions = self._has_word.sum(axis=0)
        self._in_texts = dict(zip(self._keys, texts.sign().sum(axis=0), strict=True))
        by_topic = np.argsort(-self.lda.word_given_topic, axis=0, kind="stable")
        self._topical = by_topic[: self.parameters.topical_words]

    def rank(self, document: Document) -> list[str]:
        """Ranks topical words before all other words, and each of the two groups by score."""
        likeliest = np.argsort(-self.topics_of(document), kind="stable")[:LIKELIEST_TOPICS]
        topical = {self._keys[number] for number in self._topical[:, likeliest].flat}
        scored = self._candidate_scores(document)
        return sorted(scored, key=lambda word: (document.key(word) not in topical, -scored[word]))

    def topic_words(self, count: int) -> list[list[tuple[str, float]]]:
        return self.bags.vocabulary.top_words(self.lda.word_given_topic, count)

    def topics_of(self, document: Document) -> Floats:
        return self.lda.topics_of(self.bags.vocabulary.counts(document.title, document.text))

    def _candidate_scores(self, document: Document) -> dict[str, float]:
        """Scores the candidates: all caption words, and the document's top words by tf*idf."""
        words = self.profile.spellings(document.title) + self.profile.spellings(document.text)
        counts, spellings = Counter(map(document.key, words)), document.key.distinct(words)
        best = sorted(spellings, key=lambda word_key: -counts[word_key] * self._idf(word_key))
        candidates = {word_key: spellings[word_key] for word_key in best[:MAX_DOCUMENT_WORDS]}
        in_document = {word_key: count / len(words) for word_key, count in counts.items()}

        relevance = self.relevance(document)
        if relevance is None:
            return {spelling: in_document[word_key] for word_key, spelling in candidates.items()}

        vocabulary, parameters = self.bags.vocabulary, self.parameters
        for number in np.flatnonzero(vocabulary.admits(self.profile) & (self._in_captions > 0)):
            candidates.setdefault(self._keys[number], vocabulary.spellings[number])
        bernoulli = parameters.smoothing * (relevance @ self._has_word) + self._in_captions
        in_captions = self._by_key(bernoulli / (parameters.smoothing + self.bags.items))
        if parameters.document == "training":
            lengths = np.maximum(self.bags.texts.sum(axis=1), 1)
            in_document = self._by_key(relevance / lengths @ self.bags.texts)
        return {
            spelling: parameters.caption_weight * in_captions.get(word_key, 0)
            + (1 - parameters.caption_weight) * in_document.get(word_key, 0)
            for word_key, spelling in candidates.items()
        }

    def _idf(self, word_key: str) -> float:
        return math.log((self.bags.items + 1) / (self._in_texts.get(word_key, 0) + 0.5))

    def _by_key(self, values: Floats) -> dict[str, float]:
        return dict(zip(self._keys, values.tolist(), strict=True))

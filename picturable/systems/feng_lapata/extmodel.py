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
from picturable.text.keys import distinct, key

DOCUMENT_WORDS = 100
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
        """Topical words take the places of the others, and each group keeps its order."""
        likeliest = np.argsort(-self.topics_of(document), kind="stable")[:LIKELIEST_TOPICS]
        topical = {self._keys[number] for number in self._topical[:, likeliest].flat}
        scored = self._scored(document)
        return sorted(scored, key=lambda word: (key(word) not in topical, -scored[word]))

    def topic_words(self, count: int) -> list[list[tuple[str, float]]]:
        return self.bags.vocabulary.top_words(self.lda.word_given_topic, count)

    def topics_of(self, document: Document) -> Floats:
        return self.lda.topics_of(self.bags.vocabulary.counts(document.title, document.text))

    def _scored(self, document: Document) -> dict[str, float]:
        """The candidates: all caption words, and the document's best by tf*idf."""
        words = self.profile.spellings(document.title) + self.profile.spellings(document.text)
        counts, spellings = Counter(map(key, words)), distinct(words)
        best = sorted(spellings, key=lambda each: -counts[each] * self._idf(each))
        candidates = {each: spellings[each] for each in best[:DOCUMENT_WORDS]}
        in_document = {each: count / len(words) for each, count in counts.items()}

        relevance = self.relevance(document)
        if relevance is None:
            return {spelling: in_document[each] for each, spelling in candidates.items()}

        vocabulary, given = self.bags.vocabulary, self.parameters
        for number in np.flatnonzero(vocabulary.admits(self.profile) & (self._in_captions > 0)):
            candidates.setdefault(self._keys[number], vocabulary.spellings[number])
        bernoulli = given.smoothing * (relevance @ self._has_word) + self._in_captions
        in_captions = self._by_key(bernoulli / (given.smoothing + self.bags.items))
        if given.document == "training":
            lengths = np.maximum(self.bags.texts.sum(axis=1), 1)
            in_document = self._by_key(relevance / lengths @ self.bags.texts)
        return {
            spelling: given.caption_weight * in_captions.get(each, 0)
            + (1 - given.caption_weight) * in_document.get(each, 0)
            for each, spelling in candidates.items()
        }

    def _idf(self, word_key: str) -> float:
        return math.log((self.bags.items + 1) / (self._in_texts.get(word_key, 0) + 0.5))

    def _by_key(self, values: Floats) -> dict[str, float]:
        return dict(zip(self._keys, values.tolist(), strict=True))

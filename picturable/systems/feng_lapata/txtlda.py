"""TxtLDA (Feng and Lapata 2010, section 6): MixLDA without the pictures.

The paper does not give its number of topics. It has MixLDA's here.
"""

from collections.abc import Iterator
from typing import TypeVar

from picturable.systems.base import Document, HasTopics, Method, System, Training
from picturable.systems.topic_models.lda import Lda, LdaParameters
from picturable.systems.topic_models.words import Bags, Floats

PAPER_TOPICS = 1000

P = TypeVar("P", bound=LdaParameters)


class TextTopics(Method[P], HasTopics):
    """The model, which serves for tagging and for illustration."""

    learns = True
    worth_trying = {"topics": "100, 300, 1000"}

    def fit(self, training: Training) -> None:
        bags = Bags.of(training, self.parameters, self.setup.store)
        self.vocabulary = bags.vocabulary
        self.lda = Lda.trained(bags.documents, bags.name, self.parameters, PAPER_TOPICS, self.setup)

    def topic_words(self, count: int) -> list[list[tuple[str, float]]]:
        return self.vocabulary.top_words(self.lda.word_given_topic, count)

    def topics_of(self, document: Document) -> Floats:
        return self.lda.topics_of(self.vocabulary.counts(document.title, document.text))


class TxtLda(TextTopics[LdaParameters], System[LdaParameters]):
    name = "txtlda"
    summary = "The likeliest words under the text's LDA topics."
    parameters_type = LdaParameters

    def rank(self, document: Document) -> Iterator[str]:
        probabilities = self.lda.word_given_topic @ self.topics_of(document)
        return self.vocabulary.best_first(probabilities, self.profile)

"""The Doc Title baseline (Leong et al., section 6): tf*idf with tf counted in the title."""

from picturable.systems.base import Document
from picturable.systems.baselines.tfidf import TfIdf


class Title(TfIdf):
    name = "title"
    summary = "The words of the title, rarest first."

    def rank(self, document: Document) -> list[str]:
        return self.by_tfidf(document.title)

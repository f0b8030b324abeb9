"""SigLIP as a tagger: the text only supplies the candidates, and the picture alone ranks them."""

from picturable.systems.base import Document, Parameters, System
from picturable.systems.candidates import best_first, phrases_under, profile_candidates
from picturable.systems.sight import Sighted
from picturable.text.lemmas import likeliest_lemma

# Each new word takes about a tenth of a second, so a book's words would take an hour.
MAX_CANDIDATES = 1000


class SigLip(Sighted[Parameters], System[Parameters]):
    name = "siglip"
    summary = "The words of the text that match the picture best, by SigLIP alone."

    @property
    def uses(self) -> set[str]:
        return phrases_under(self.profile)

    def rank(self, document: Document) -> list[str]:
        candidates = list(profile_candidates(document, self.profile).values())[:MAX_CANDIDATES]
        words = (likeliest_lemma(one.spelling.casefold(), document.language) for one in candidates)
        matches = self.word_vectors(words, document.language) @ self.picture_vector(document)
        return [spelling for spelling, _ in best_first(zip(candidates, matches, strict=True))]

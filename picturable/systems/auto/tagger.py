"""The tagger that reads only the text. Its weights were fitted once, so it needs no training."""

from pydantic import Field

from picturable.systems.auto import stops, words
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.auto.keywords.scoring import TEXT_STAGES, chance_of, scored_keywords
from picturable.systems.auto.reasons import reasons_for
from picturable.systems.auto.weights import weights_of
from picturable.systems.base import Document, Parameters, System, Tag
from picturable.text.indexes.vocabulary import Sense
from picturable.text.profiles import Profile


class AutoParameters(Parameters):
    threshold: float = Field(
        default=0, ge=0, le=1, description="The least confidence at which a tag is given."
    )


class Auto(System[AutoParameters]):
    name = "auto"
    summary = "Keywords from the text alone, with no training and no download."
    parameters_type = AutoParameters
    default_profile = Profile.NOUNS_AND_PHRASES
    stop = stops.FOR_KEYWORDS

    def rank(self, document: Document) -> list[str]:
        return [tag.text for tag in self.explain(document)]

    def explain(self, document: Document) -> list[Tag]:
        candidates = [word for word in self.scored(document) if not word.is_doubtful]
        chances = [chance_of(word.log_odds) for word in candidates]
        wanted = {index for index, word in enumerate(candidates) if word.is_wanted}
        stop = stops.FOR_WORDS if self.profile is Profile.CONTENT_WORDS else self.stop
        best = [candidates[index] for index in stop.best(chances, wanted, self.parameters.k)]
        return [
            Tag(self._spelling(word, document), chance, reasons_for(word), word.kind)
            for word in best
            if (chance := chance_of(word.log_odds)) >= self.parameters.threshold
        ]

    def scored(self, document: Document) -> list[KeywordCandidate]:
        if self.profile is Profile.CONTENT_WORDS:
            return words.scored_words(
                document, self.profile, weights_of(self.profile), self.parameters.k
            )
        return scored_keywords(document, {stage: weights_of(stage) for stage in TEXT_STAGES})

    def sense_of(self, word: KeywordCandidate, senses: list[Sense], document: Document) -> Sense:
        """Thesauri have things in the plural, so "Bridges" is likelier than the game "Bridge"."""
        spellings = {mention.spelling.casefold() for mention in word.mentions}
        return max(
            senses,
            key=lambda sense: (sense.label.casefold() in spellings, sense.label.endswith("s")),
        )

    def _spelling(self, word: KeywordCandidate, document: Document) -> str:
        senses = document.terms.senses_of(word.spelling) if document.terms else []
        are_several = len({sense.label for sense in senses}) > 1
        return self.sense_of(word, senses, document).label if are_several else word.spelling

"""The default tagger: `auto`, and what SigLIP sees in the picture."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from picturable.errors import Refusal
from picturable.systems.auto import stops, words
from picturable.systems.auto.keywords import general
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.auto.keywords.matches import FEATURE, Matches, best_sense
from picturable.systems.auto.keywords.scoring import (
    SIGHT_STAGES,
    TEXT_STAGES,
    look_at,
    scored_keywords,
)
from picturable.systems.auto.tagger import Auto, AutoParameters
from picturable.systems.auto.weights import weights_of
from picturable.systems.base import Document, Tag
from picturable.text.indexes.vocabulary import Sense
from picturable.text.languages import name_of
from picturable.text.profiles import Profile

SEEN_WORD = "seen content word"
WORDS_MATCHED = 25


class AutoVisionParameters(AutoParameters):
    candidates: Literal["any", "text"] = Field(
        default="any", description="With text, it gives only words of the title and the text."
    )


class AutoVision(Auto):
    name = "auto-vision"
    summary = "Keywords from the text and from what the picture shows."
    parameters_type = AutoVisionParameters
    parameters: AutoVisionParameters
    looks_at = frozenset({FEATURE})
    needs_text = False
    stop = stops.FOR_SEEN_KEYWORDS

    def answers_for(self, document: Document) -> bool:
        return bool(document.title_and_text or general.by_key(document.language))

    def explain(self, document: Document) -> list[Tag]:
        document = replace(document, stored_features={FEATURE: document.features(FEATURE)})
        return super().explain(document)

    def scored(self, document: Document) -> list[KeywordCandidate]:
        if not self.answers_for(document):
            raise Refusal(
                f"auto-vision has no names for things in {name_of(document.language)}, so it needs "
                "a text."
            )
        matches = Matches(document)
        if self.profile is Profile.NOUNS_AND_PHRASES:
            weights = {stage: weights_of(stage) for stage in (*TEXT_STAGES, *SIGHT_STAGES)}
            return scored_keywords(
                document, weights, matches, adds=self.parameters.candidates == "any"
            )
        most = max(WORDS_MATCHED, self.parameters.k)
        shortlist = words.scored_words(document, self.profile, weights_of(self.profile), most)
        for word in shortlist:
            word.keyword = general.by_key(document.language).get(word.key)
        unlisted = [word for word in shortlist[:WORDS_MATCHED] if not word.keyword]
        look_at(shortlist, unlisted, matches, {"seen noun": weights_of(SEEN_WORD)})
        return shortlist

    def sense_of(self, word: KeywordCandidate, senses: list[Sense], document: Document) -> Sense:
        """The picture chooses between such terms as "seals (animals)" and "seals (devices)"."""
        return senses[best_sense(document, [sense.description for sense in senses])]

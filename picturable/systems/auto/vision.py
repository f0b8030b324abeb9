"""`auto` with eyes: SigLIP says which candidates are in the picture, and what else is."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from picturable.errors import Refusal
from picturable.images.features import SIGLIP_MODELS
from picturable.images.siglip import Vectors
from picturable.systems.auto import things
from picturable.systems.auto.features import Column, Features
from picturable.systems.auto.reasons import MAX_REASONS
from picturable.systems.auto.tagger import (
    Auto,
    AutoParameters,
    chance_of,
    score,
    tag_of,
    weights_for,
)
from picturable.systems.auto.weights import log_odds, weights_of
from picturable.systems.base import Document, Tag
from picturable.systems.near_repeats import without_near_repeats
from picturable.systems.sight import Sighted, feature_for
from picturable.text.languages import name_of
from picturable.text.profiles import Profile

# A word's vector is costly, so only this many of the text's best tags are matched.
SHORTLIST_SIZE = 25
# A match counts the standard deviations by which a word suits the picture better than the things do
# on average. These limits were set by looking at pictures.
MIN_MATCH_OF_A_SEEN_WORD = 2.5
MIN_MATCH_OF_AN_ADDED_THING = 3.5
MAX_ADDED_THINGS = 5
# With fewer tags than this from the text, things are added as freely as with no text.
MIN_TAGS_OF_A_TELLING_TEXT = 3
SEEN, ADDED = "seen in the picture", "not in the text"


class AutoVisionParameters(AutoParameters):
    candidates: Literal["any", "text"] = Field(
        default="any", description="With text, it gives only words of the title and the text."
    )


class Sight(NamedTuple):
    """A picture's vector, and those of the general things, which are the yardstick of a match."""

    picture: Vectors
    things: Vectors

    def matches(self, words: Vectors) -> Column:
        usual = self.things @ self.picture
        return np.asarray((words @ self.picture - usual.mean()) / usual.std())

    def features(self, words: Vectors) -> Features:
        matches, blandness = self.matches(words), words @ self.things.mean(axis=0)
        return {
            "match": matches - matches.mean(),
            # A word whose vector lies amid all the things matches any picture.
            "blandness": (blandness - blandness.mean()) / max(blandness.std(), 1e-6),
        }


class AutoVision(Sighted[AutoParameters], Auto):
    name = "auto-vision"
    summary = "auto, and what SigLIP sees in the picture. It also tags a picture with no text."
    parameters_type = AutoVisionParameters
    parameters: AutoVisionParameters
    needs_text = False

    def explain(self, document: Document) -> list[Tag]:
        sight = self.sight_of(document)
        tags = list(self._of_text(document, sight))
        is_telling = len(tags) >= MIN_TAGS_OF_A_TELLING_TEXT
        least = MIN_MATCH_OF_AN_ADDED_THING if is_telling else MIN_MATCH_OF_A_SEEN_WORD
        tags += self._of_things(document, sight, least)
        tags.sort(key=lambda tag: -(tag.confidence or 0))
        return self.without_poor(
            without_near_repeats(tags, lambda tag: document.key(tag.text), document.language)
        )

    def sight_of(self, document: Document) -> Sight:
        model = SIGLIP_MODELS[feature_for(document.language)]
        picture = self.picture_vector(document)
        return Sight(picture, things.vectors_of_things(model, self.setup.text_vectors))

    def shortlist(self, document: Document) -> tuple[list[Tag], Column]:
        """Returns the text's best tags, and their log odds."""
        scored = score(document, self.profile, weights_for(self.profile))
        best = self.best(scored, document, max(SHORTLIST_SIZE, self.parameters.k))
        return [tag_of(scored, index, document) for index in best], scored.log_odds[best]

    def _of_text(self, document: Document, sight: Sight) -> Iterator[Tag]:
        tags, odds = self.shortlist(document)
        if not tags:
            return
        words = self.word_vectors((tag.text for tag in tags), document.language)
        features = {"bias": np.ones(len(tags)), "text": odds, **sight.features(words)}
        odds = log_odds(features, weights_of("seen"))
        for tag, own_odds, match in zip(tags, odds, sight.matches(words), strict=True):
            reasons = (
                [SEEN, *tag.reasons] if match >= MIN_MATCH_OF_A_SEEN_WORD else list(tag.reasons)
            )
            yield Tag(tag.text, chance_of(own_odds), reasons[:MAX_REASONS])

    def _of_things(self, document: Document, sight: Sight, least: float) -> Iterator[Tag]:
        names, has_text = things.names_in(document.language), bool(document.title_and_text)
        if not names and not has_text:
            raise Refusal(
                f"auto-vision has no names for things in {name_of(document.language)}, so it needs "
                "a text."
            )
        if not names or self.parameters.candidates == "text":
            return
        matches = sight.matches(sight.things)
        odds = log_odds({"bias": np.ones(len(names)), "match": matches}, weights_of("things"))
        words_of_text = _keys_in(document)
        for index in np.argsort(-matches, kind="stable")[:MAX_ADDED_THINGS]:
            name = names[index]
            is_allowed = self.profile is Profile.NOUNS_AND_PHRASES or " " not in name
            if is_allowed and matches[index] >= least:
                is_added = has_text and f" {document.key(name)} " not in words_of_text
                yield Tag(name, chance_of(odds[index]), [SEEN, ADDED] if is_added else [SEEN])


def _keys_in(document: Document) -> str:
    """Returns the keys of all words in order, each between spaces."""
    sources = (document.title, document.text)
    keys = (one.key(one.spelling(word)) for one in sources for word in one.words())
    return f" {' '.join(keys)} "

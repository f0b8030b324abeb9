"""What the text says for a keyword.

A trained ranker stores its weights by the features' names, so a changed feature needs a new name.
"""

import math
from bisect import bisect_left

from picturable.systems.auto.features import DECAY_LENGTH_TOKENS, MAX_IDF, leads_a_preposition
from picturable.systems.auto.keywords import picturability
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.auto.vagueness import is_unit_or_label
from picturable.systems.base import Document, Kind
from picturable.text.indexes.frequencies import general_idf

Features = dict[str, float]

# A term or a settled compound counts as much as a middling keyword of the general list.
PRIOR_OF_A_TERM = 3
MAX_CHARACTERS_OF_A_CAPTION = 400
MAX_CHARACTERS_OF_A_SURE_CAPTION = 200
# These words tell of the picture itself, or are in all prose, whatever the picture shows.
NOT_FROM_THE_TEXT = frozenset(
    """
    background clipart closeup copy credit detail figure file focus foreground frame graphic
    image left middle photo photograph photography picture right scene shot side stock top
    person version view
    abbildung ansicht aufnahme bild blick foto hintergrund vordergrund
    """.split()
)


class TextFeatures:
    def __init__(self, document: Document) -> None:
        self._document, text = document, document.text
        offset = document.image_offset or 0
        self._picture = bisect_left(text.tokens, offset, key=lambda token: token.start)
        self._paragraph = range(text.text[:offset].rstrip().rfind("\n") + 1, offset)
        # A short first paragraph is a caption if the picture follows it, or if nothing else does.
        first = len(text.text.strip().partition("\n")[0])
        is_caption = first <= MAX_CHARACTERS_OF_A_CAPTION and offset <= first + 2
        self._caption_end = first if is_caption else 0

    def is_in_caption(self, word: KeywordCandidate) -> bool:
        """A short text is a caption, with its title. So is a short paragraph before the picture or,
        where the picture has no place, at the start.
        """
        text = self._document.text.text
        if len(text.strip()) <= MAX_CHARACTERS_OF_A_SURE_CAPTION:
            return True
        is_placed = self._document.image_offset is not None
        paragraph = self._paragraph if is_placed else range(self._caption_end)
        is_short = len(paragraph) <= (
            MAX_CHARACTERS_OF_A_SURE_CAPTION
            if "\n" in text.strip()
            else MAX_CHARACTERS_OF_A_CAPTION
        )
        return is_short and any(mention.span.start in paragraph for mention in word.in_text)

    def is_prominent(self, word: KeywordCandidate) -> bool:
        """Whether it is in the title, in the picture's own caption, or in a short text's start."""
        is_placed = self._document.image_offset is not None
        is_short = len(self._document.text.text.strip()) <= MAX_CHARACTERS_OF_A_SURE_CAPTION
        is_first = any(mention.tokens[0].sentence == 0 for mention in word.in_text)
        is_sure = is_placed or is_short or is_first or word.kind == Kind.PERSON
        return bool(word.in_title) or (word.in_caption and is_sure)

    def of(self, candidate: KeywordCandidate) -> Features:
        kind_of_word = self._of_name if candidate.is_name else self._of_noun
        return self._of_places(candidate) | kind_of_word(candidate)

    def _of_places(self, candidate: KeywordCandidate) -> Features:
        mentions, length = candidate.in_text, len(self._document.text.tokens)
        distances = (abs(mention.position - self._picture) for mention in mentions)
        nearness = sum(math.exp(-distance / DECAY_LENGTH_TOKENS) for distance in distances)
        idf = general_idf(candidate.words[-1], self._document.language)
        numbered = sum(is_unit_or_label(mention, idf) for mention in candidate.mentions)
        return {
            "bias": 1,
            "length of text": math.log(10 + length) - 4,
            "count": math.log1p(len(mentions)),
            "title": bool(candidate.in_title),
            "caption": any(mention.span.start < self._caption_end for mention in mentions),
            "first place": min((mention.position / length for mention in mentions), default=0),
            "near": math.log1p(nearness),
            "in paragraph before": any(
                mention.span.start in self._paragraph for mention in mentions
            ),
            "beside a number": numbered / len(candidate.mentions),
        }

    def _of_name(self, name: KeywordCandidate) -> Features:
        return {
            "place": name.kind == Kind.PLACE,
            "person": name.kind == Kind.PERSON,
            "organisation": name.kind == Kind.ORGANISATION,
            "letters only": name.spelling.isupper(),
            "long": len(name.words) > 3,
        }

    def _of_noun(self, noun: KeywordCandidate) -> Features:
        language, count = self._document.language, len(noun.mentions)
        is_listed = bool(noun.keyword or noun.broader)
        senses = picturability.senses_of(noun.spelling, language, is_listed=is_listed)
        idf = max(min(general_idf(word, language), MAX_IDF) for word in noun.words)
        return {
            "passing compound": len(noun.words) > 1 and not noun.is_settled,
            "settled": noun.is_settled,
            "prior": prior_of(noun),
            "visual": senses.visual - picturability.UNKNOWN.visual,
            "haptic": senses.haptic - picturability.UNKNOWN.haptic,
            "interoceptive": senses.interoceptive,
            "rarity": math.log1p(idf),
            "modifier": noun.uses["modifier"] / count,
            "head": noun.uses["head"] / count,
            "before a preposition": sum(map(leads_a_preposition, noun.mentions)) / count,
        }


def prior_of(candidate: KeywordCandidate) -> int:
    if candidate.keyword:
        return candidate.keyword.prior
    return PRIOR_OF_A_TERM if candidate.is_settled else 0

"""What the taggers that match words with the picture, in any language, have in common."""

from collections.abc import Collection, Iterable

from picturable.images import siglip
from picturable.images.features import SIGLIP_MODELS, Feature
from picturable.systems.base import Document, Method, P
from picturable.text.languages import ENGLISH

PROMPT = "a photo of {}."


def feature_for(language: str) -> Feature:
    return Feature.SIGLIP if language == ENGLISH else Feature.SIGLIP_2


class Sighted(Method[P]):
    looks_at = frozenset({Feature.SIGLIP})

    @classmethod
    def features_for(cls, languages: Collection[str]) -> frozenset[Feature]:
        return frozenset(map(feature_for, languages))

    def picture_vector(self, document: Document) -> siglip.Vectors:
        return document.features(feature_for(document.language))

    def word_vectors(self, words: Iterable[str], language: str) -> siglip.Vectors:
        prompts = [PROMPT.format(word.lower()) for word in words]
        return siglip.text_vectors(prompts, SIGLIP_MODELS[feature_for(language)][0])

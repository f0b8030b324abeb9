"""YAKE (Campos et al. 2020), with its library's defaults."""

from importlib.util import find_spec

from picturable.systems.base import Document, Parameters, System
from picturable.text.profiles import Profile

# YAKE names the stop words of Czech and Norwegian differently.
LANGUAGE_NAMES = {"cs": "cz", "nb": "no"}
MAX_PHRASE_WORDS = 3


class Yake(System[Parameters]):
    name = "yake"
    summary = "YAKE: keywords by the statistics of the text alone."
    default_profile = Profile.NOUNS_AND_PHRASES

    @classmethod
    def missing_extra(cls) -> str | None:
        return None if find_spec("yake") else "needs the yake extra (pip install yake)"

    def rank(self, document: Document) -> list[str]:
        import yake

        extractor = yake.KeywordExtractor(
            lan=LANGUAGE_NAMES.get(document.language, document.language),
            n=MAX_PHRASE_WORDS if self.profile is Profile.NOUNS_AND_PHRASES else 1,
            # Some of YAKE's keywords are forms of one word, which count once here.
            top=2 * self.parameters.k,
        )
        return [keyword for keyword, _ in extractor.extract_keywords(document.title_and_text)]

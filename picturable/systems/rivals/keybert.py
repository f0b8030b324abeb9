"""KeyBERT (Grootendorst 2020), with its library's two default models.

It is given the profile's candidates, as it would otherwise offer stop words and fragments.
"""

from functools import cache
from importlib.util import find_spec
from typing import Any

from picturable.errors import NoModel
from picturable.systems.base import Document, Parameters, System
from picturable.systems.candidates import phrases_under, profile_candidates
from picturable.text.languages import ENGLISH
from picturable.text.profiles import Profile

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class KeyBert(System[Parameters]):
    name = "keybert"
    summary = "KeyBERT: the candidates whose embeddings are nearest to the text's."
    default_profile = Profile.NOUNS_AND_PHRASES

    @classmethod
    def missing_extra(cls) -> str | None:
        return None if find_spec("keybert") else "needs the keybert extra (pip install keybert)"

    @property
    def uses(self) -> set[str]:
        return phrases_under(self.profile)

    def rank(self, document: Document) -> list[str]:
        from sklearn.feature_extraction.text import CountVectorizer

        spellings = [one.spelling for one in profile_candidates(document, self.profile).values()]
        if not spellings:
            return []
        extractor = _extractor(
            ENGLISH_MODEL if document.language == ENGLISH else MULTILINGUAL_MODEL
        )
        keywords = extractor.extract_keywords(
            document.title_and_text,
            vectorizer=CountVectorizer(analyzer=lambda _: spellings),
            top_n=self.parameters.k,
        )
        return [keyword for keyword, _ in keywords]


@cache
def _extractor(model: str) -> Any:
    import keybert
    import transformers

    transformers.logging.disable_progress_bar()
    try:
        return keybert.KeyBERT(model)
    except OSError as error:
        raise NoModel(f"The model {model} could not be loaded. {error}") from None

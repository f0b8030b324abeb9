"""Which words may be tags: the two settings of Leong et al., sections 6 and 7."""

import re
from enum import StrEnum

from picturable.text.analysis import Analysis, Token

NOUNS = frozenset({"NOUN", "PROPN"})
CONTENT_WORDS = NOUNS | {"VERB", "ADJ"}

# These are the ranges of Chinese characters and Korean syllables.
_WORD_OF_ONE_CHARACTER = re.compile("[\u3400-\u9fff\uac00-\ud7a3]")


class Profile(StrEnum):
    NOUNS_AND_PHRASES = "nouns-and-phrases"
    CONTENT_WORDS = "content-words"

    @property
    def label(self) -> str:
        return self.value.replace("-", " ")

    def candidates(self, analysis: Analysis) -> list[Token]:
        """The occurrences of single words that this profile admits, in the text's order."""
        admitted = NOUNS if self is Profile.NOUNS_AND_PHRASES else CONTENT_WORDS
        return [
            token
            for token in analysis.tokens
            if token.pos in admitted and is_meaningful(analysis, token)
        ]

    def spellings(self, analysis: Analysis) -> list[str]:
        return [analysis.spelling(token) for token in self.candidates(analysis)]


def is_meaningful(analysis: Analysis, token: Token) -> bool:
    """Whether a token is a real word and not a stop word.

    spaCy tags many stray symbols, numbers and single letters as nouns.
    """
    if token.is_stop:
        return False
    if token.end - token.start < 2:
        return bool(_WORD_OF_ONE_CHARACTER.match(analysis.text, token.start))
    return analysis.text[token.start].isalpha() or any(map(str.isalpha, analysis.spelling(token)))

"""An analysed text as plain data, which needs no spaCy to read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from picturable.text.casing import in_sentence_case
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH, LANGUAGES, UNSPACED_LANGUAGES
from picturable.text.typesetting import plainly_set

ANALYSIS_VERSION = 3
"""Raise this when tokens change, so that stored analyses are made again."""

_CLOSED_CLASSES = frozenset({"ADP", "ADV", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})
_CLITIC = re.compile(r"n['’]t|['’](?:s|m|d|re|ve|ll)", re.IGNORECASE)


class Span(NamedTuple):
    """A stretch of a text, in code points: `text[start:end]`."""

    start: int
    end: int


class Token(NamedTuple):
    start: int
    end: int
    pos: str
    """A Universal Dependencies part of speech."""
    lemma: str
    """The lemma is never empty, and contains no white space."""
    is_stop: bool
    sentence: int


@dataclass(frozen=True)
class Analysis:
    text: str
    tokens: Sequence[Token]
    """Every token except white space, addresses, footnote marks and markup."""
    key: Key = Key()
    """Gives the key of any spelling in the text's language."""

    @classmethod
    def from_json(cls, text: str, columns: Mapping[str, Any], language: str = ENGLISH) -> Self:
        parts = (columns["pos"].split(), columns["lemmas"].split(), map(bool, columns["stop"]))
        rows = zip(columns["starts"], columns["ends"], *parts, columns["sentences"], strict=True)
        return cls(text, list(map(Token._make, rows)), Key(language))

    def to_json(self) -> dict[str, Any]:
        """Returns the tokens as columns, which parse several times faster than rows."""
        return {
            "starts": [token.start for token in self.tokens],
            "ends": [token.end for token in self.tokens],
            "pos": " ".join(token.pos for token in self.tokens),
            "lemmas": " ".join(token.lemma for token in self.tokens),
            "stop": [int(token.is_stop) for token in self.tokens],
            "sentences": [token.sentence for token in self.tokens],
        }

    @property
    def language(self) -> str:
        return self.key.language

    @cached_property
    def cased(self) -> str:
        """The text without the capitals of its headlines, but for those of names."""
        lowered = in_sentence_case(self.text, self.language)
        if lowered == self.text:
            return self.text
        letters = list(lowered)
        for token in self.tokens:
            if token.pos == "PROPN":
                letters[token.start] = self.text[token.start]
        return "".join(letters)

    def spelling(self, part: Token | Span) -> str:
        """Returns the words as prose has them, with no trace of a headline or of typesetting."""
        written = self.cased[part.start : part.end]
        return (
            written
            if written.isascii() and "\n" not in written
            else plainly_set(written, self.language)
        )

    def is_word(self, token: Token) -> bool:
        """Whether a reader would take the token for a word: not `,`, `'s` or an emoji."""
        spelling = self.spelling(token)
        return any(map(str.isalnum, spelling)) and not _CLITIC.fullmatch(spelling)

    def are_joined(self, left: Token, right: Token) -> bool:
        """Whether two words follow each other with no punctuation or line break between them."""
        gap = self.text[left.end : right.start]
        if not gap:
            return self.language in UNSPACED_LANGUAGES or self.spelling(left).endswith(("'", "’"))
        return gap in (" ", "\N{NO-BREAK SPACE}", "-")

    def words(self) -> list[Span]:
        return [Span(token.start, token.end) for token in self.tokens if self.is_word(token)]

    def function_words(self) -> list[Span]:
        """Words such as "with" and "it". Other stop words, such as "front", can be tags."""
        has_parts_of_speech = self.language in LANGUAGES
        return [
            Span(token.start, token.end)
            for token in self.tokens
            if token.is_stop and (token.pos in _CLOSED_CLASSES or not has_parts_of_speech)
        ]

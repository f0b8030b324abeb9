"""Keys are the forms in which tags are compared: `Trains` = `train`, `Häuser` = `Haus`."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from picturable.text import english, lemmas
from picturable.text.debris import HASH_SIGN
from picturable.text.languages import ENGLISH, language_code, lower_case
from picturable.text.typesetting import plainly_set

KEY_VERSION = 3
"""Raise this whenever a key changes for any spelling, and convert what is stored by key."""

_APOSTROPHES = str.maketrans("‘’ʼ", "'''", "\N{ZERO WIDTH SPACE}")
_HYPHENS = re.compile(r"[\-‐-―־]+")
# + and # are not stripped, because they distinguish C++ and C# from C.
_EDGE_PUNCTUATION = "'\"“”«».,;:!?()[]{}„‚‹›¿¡،؛؟。、「」『』《》।"
_DOTTED_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]s?")
# Writers may leave out the vowel marks of Hebrew and Arabic, and direction marks are invisible.
_OPTIONAL_MARKS = re.compile("[\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u0652\u200e\u200f]")


@dataclass(frozen=True)
class Key:
    """The function from spellings to keys, for one language.

    A key does not depend on context, so it is the same for gold standards, built-in systems and
    uploads. A spelling that is only punctuation has the empty key.
    """

    language: str = ENGLISH

    def __call__(self, spelling: str) -> str:
        return _base_forms(spelling, self.language)

    def distinct(self, spellings: Iterable[str], most: int | None = None) -> dict[str, str]:
        """Maps each key to its first spelling, in order of appearance, for up to `most` keys."""
        firsts: dict[str, str] = {}
        for spelling in spellings:
            if spelling_key := self(spelling):
                firsts.setdefault(spelling_key, spelling)
                if len(firsts) == most:
                    break
        return firsts


@dataclass(frozen=True)
class RecordingKey(Key):
    """Notes the spellings behind each key, from which an index can be given another version's."""

    spellings: dict[str, set[str]] = field(default_factory=dict, compare=False)

    def __call__(self, spelling: str) -> str:
        spelling_key = super().__call__(spelling)
        self.spellings.setdefault(spelling_key, set()).add(spelling)
        return spelling_key


def key(spelling: str, language: str = ENGLISH) -> str:
    """Returns the form in which a tag is compared."""
    return Key(language_code(language))(spelling)


@lru_cache(maxsize=200_000)
def _base_forms(spelling: str, language: str) -> str:
    """Returns each word's base form in a dictionary of the language."""
    folded = unicodedata.normalize("NFKC", plainly_set(spelling, language)).translate(_APOSTROPHES)
    folded = HASH_SIGN.sub(" ", _OPTIONAL_MARKS.sub("", folded)).replace("_", " ")
    folded = english.plainly_spelt(folded) if language == ENGLISH else lower_case(folded, language)
    words = (word for chunk in folded.split() for word in _words_of(chunk, language))
    return " ".join(lemmas.base_form(word, language).casefold() for word in words)


def _words_of(chunk: str, language: str) -> list[str]:
    """Splits at hyphens, unless the dictionary has the parts as one word, as it has "email"."""
    parts = (part.strip(_EDGE_PUNCTUATION).removesuffix("'s") for part in _HYPHENS.split(chunk))
    words = [word.replace(".", "") if _DOTTED_INITIALS.fullmatch(word) else word for word in parts]
    closed = "".join(words)
    if len(words) > 1 and lemmas.is_known(closed, language):
        return [closed]
    return list(filter(None, words))

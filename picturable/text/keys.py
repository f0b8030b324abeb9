"""Keys are the forms in which tags are compared: `Trains` = `train`, `Häuser` = `Haus`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache

import Stemmer

from picturable import names
from picturable.text import english, lemmas
from picturable.text.languages import ENGLISH, language_code

KEY_VERSIONS = (1, 2)
"""Add a version whenever a key changes for any spelling, and keep the earlier ones working."""
KEY_VERSION = KEY_VERSIONS[-1]

_APOSTROPHES = str.maketrans("‘’ʼ", "'''", "\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}")
_WORD_BREAK = re.compile(r"[\s_\-‐-―]+")
_HYPHENS = re.compile(r"[\-‐-―־]+")
# + and # are not stripped, because they distinguish C++ and C# from C.
_EDGE_PUNCTUATION_1 = "'\"“”«».,;:!?()[]{}"
_EDGE_PUNCTUATION = _EDGE_PUNCTUATION_1 + "„‚‹›¿¡،؛؟。、「」『』《》।"
_DOTTED_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]s?")
# Writers may leave out the vowel marks of Hebrew and Arabic, and direction marks are invisible.
_OPTIONAL_MARKS = re.compile("[\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u0652\u200e\u200f]")

_default_version = ContextVar("default_version", default=KEY_VERSION)


def version_named(name: str | int) -> int:
    if str(name) not in map(str, KEY_VERSIONS):
        raise names.not_found("key", str(name), map(str, KEY_VERSIONS))
    return int(name)


@dataclass(frozen=True)
class Key:
    """The function from spellings to keys, for one language and one version.

    A key does not depend on context, so it is the same for gold standards, built-in systems and
    uploads. A spelling that is only punctuation has the empty key.
    """

    language: str = ENGLISH
    version: int = KEY_VERSION

    def __post_init__(self) -> None:
        version_named(self.version)

    @classmethod
    def of(cls, language: str, version: int) -> "Key":
        """Returns the key for scoring. Version 1 takes every text for English."""
        return KEY_1 if version_named(version) == 1 else cls(language, version_named(version))

    def __call__(self, spelling: str) -> str:
        return _stems(spelling) if self.version == 1 else _base_forms(spelling, self.language)

    def distinct(self, spellings: Iterable[str], most: int | None = None) -> dict[str, str]:
        """Maps each key to its first spelling, in order of appearance, for up to `most` keys."""
        firsts: dict[str, str] = {}
        for spelling in spellings:
            if spelling_key := self(spelling):
                firsts.setdefault(spelling_key, spelling)
                if len(firsts) == most:
                    break
        return firsts


KEY_1 = Key(version=1)
"""The key of runs, models and knowledge from before there were languages."""


def key(spelling: str, language: str = ENGLISH, version: int | None = None) -> str:
    """Returns the form in which a tag is compared, by default under the newest version."""
    version = _default_version.get() if version is None else version
    return Key(language_code(language), version)(spelling)


@contextmanager
def default_version(version: int) -> Iterator[None]:
    """Sets the default of `key`, as a plug-in's stored model holds the keys of its own time."""
    token = _default_version.set(version)
    try:
        yield
    finally:
        _default_version.reset(token)


@lru_cache(maxsize=200_000)
def _base_forms(spelling: str, language: str) -> str:
    """Version 2: each word's base form in a dictionary of the language."""
    folded = unicodedata.normalize("NFKC", spelling).translate(_APOSTROPHES)
    folded = _OPTIONAL_MARKS.sub("", folded).replace("_", " ")
    folded = english.plainly_spelt(folded) if language == ENGLISH else folded.lower()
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


@lru_cache(maxsize=200_000)
def _stems(spelling: str) -> str:
    """Version 1: the Snowball stem of each word's lemma, as if every text were English."""
    folded = unicodedata.normalize("NFKC", spelling).casefold().translate(_APOSTROPHES)
    words = (word.strip(_EDGE_PUNCTUATION_1) for word in _WORD_BREAK.split(folded))
    # A stemmer must not be shared between threads, and is cheap to make.
    stemmer = Stemmer.Stemmer("english")
    return " ".join(
        stemmer.stemWord(lemmas.likeliest_lemma(word.removesuffix("'s"))) for word in words if word
    )

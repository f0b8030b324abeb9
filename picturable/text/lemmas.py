"""The base forms of lower-case words, from dictionaries and with no context.

simplemma is imported where it is used, because it is slow to import.
"""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from picturable.text import english
from picturable.text.languages import ENGLISH, lower_case

if TYPE_CHECKING:
    from simplemma import Lemmatizer

MAX_WORD_LENGTH = 60
_DICTIONARY_NAMES = {"bs": "hbs", "hr": "hbs", "sr": "hbs"}
NOUNS_HAVE_CAPITALS = ("de", "lb")


@lru_cache(maxsize=200_000)
def base_form(word: str, language: str) -> str:
    """Undoes a word's inflection. If the word may be a noun, it is taken for one."""
    if len(word) > MAX_WORD_LENGTH or _dictionary_of(language) is None:
        return word
    # A lemma may itself be listed as inflected, and two words may be each other's lemma. Following
    # the chain to its end gives all of its words the same key.
    chain = []
    while word not in chain:
        chain.append(word)
        word = english.uninflected(word) if language == ENGLISH else _uninflected(word, language)
    return min(chain[chain.index(word) :])


def is_known(word: str, language: str) -> bool:
    if language == ENGLISH:
        return english.is_known(word)
    return looked_up(word, language) is not None


def likeliest_lemma(word: str, language: str = ENGLISH) -> str:
    """Returns the one lemma that simplemma has for a word, whatever its part of speech."""
    import simplemma

    if language == ENGLISH:
        return simplemma.lemmatize(word, lang=ENGLISH).casefold()
    return base_form(word, language)


def _uninflected(word: str, language: str) -> str:
    if language in NOUNS_HAVE_CAPITALS:
        word = _with_sharp_s(word, language)
        noun, other = _lemmatise(word.capitalize(), language), _lemmatise(word, language)
        # Any adjective can serve as a noun, as in "etwas Schönes".
        return other if noun in (f"{other}er", f"{other}es") else noun
    # The dictionary takes Spanish "estado" for a verb, but its plural shows that it is a noun too.
    return word if looked_up(f"{word}s", language) == word else _lemmatise(word, language)


def _with_sharp_s(word: str, language: str) -> str:
    """Capitals and Swiss spelling have ss for ß. "Strasse" is no form of the far rarer "Strass"."""
    sharp = "ß".join(word.rsplit("ss", 1))
    if sharp == word or not looked_up(sharp, language):
        return word
    from wordfreq import word_frequency

    lemma = looked_up(word.capitalize(), language)
    is_likely = lemma and 3 * word_frequency(lemma, "de") > word_frequency(word, "de")
    return word if is_likely else sharp


def _lemmatise(word: str, language: str) -> str:
    lemma = _lemmatiser().lemmatize(word, _DICTIONARY_NAMES.get(language, language))
    return lower_case(lemma, language)


def looked_up(word: str, language: str) -> str | None:
    """Returns the dictionary's lemma, with any capital that it has there."""
    if _dictionary_of(language) is None:
        return None
    from simplemma.strategies import DictionaryLookupStrategy
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    lookup = DictionaryLookupStrategy(LOW_MEMORY_DICTIONARY_FACTORY)
    return lookup.get_lemma(word, _DICTIONARY_NAMES.get(language, language))


def _dictionary_of(language: str) -> str | None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    name = _DICTIONARY_NAMES.get(language, language)
    return name if name in SUPPORTED_LANGUAGES else None


@cache
def _lemmatiser() -> "Lemmatizer":
    from simplemma import Lemmatizer
    from simplemma.strategies import DefaultStrategy

    # The compact dictionaries are slower to search, but Polish takes 40 MB in place of 450.
    return Lemmatizer(lemmatization_strategy=DefaultStrategy(low_memory=True))

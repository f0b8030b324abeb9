"""Undoing the capitals of a sentence that is written as a headline."""

import re

from picturable.text import english, lemmas
from picturable.text.languages import ENGLISH, LANGUAGES

MIN_WORDS_IN_CAPITALS = 4
# A short title in Title Case is mostly a name, so only one as long as a sentence is lowered.
MIN_WORDS_IN_TITLE_CASE = 7
MAX_ACRONYM_LENGTH = 4

_SENTENCE = re.compile(r"(?:[^\n.!?]|[.!?](?!\s))+")
_WORD = re.compile(r"[^\W\d_]+")
# Title Case leaves these in lower case, at least in some styles.
_SMALL_WORDS = frozenset(
    """a about above across after against along among an and around as at before behind below
    beneath beside between beyond but by down during for from in inside into its near nor of off on
    onto or out outside over past s t than the through to toward towards under up upon via with
    within without""".split()
)


def in_sentence_case(text: str, language: str) -> str:
    """Rewrites each sentence in capitals or Title Case as prose has it. Offsets do not change.

    A tagger takes most words with a capital for names, and so loses the verbs and the nouns.
    """
    if language not in LANGUAGES:
        return text

    def rewritten(sentence: re.Match[str]) -> str:
        if not _is_headline(sentence[0], language):
            return sentence[0]
        is_upper = sentence[0].isupper()
        return _WORD.sub(
            lambda word: _usual_case(word[0], language, is_upper=is_upper), sentence[0]
        )

    return _SENTENCE.sub(rewritten, text)


def _is_headline(sentence: str, language: str) -> bool:
    if sentence.isupper():
        return len(_WORD.findall(sentence)) >= MIN_WORDS_IN_CAPITALS
    words = (word[0] for word in _WORD.finditer(sentence))
    if language != ENGLISH or not all(word[0].isupper() or word in _SMALL_WORDS for word in words):
        return False
    lower = _WORD.findall(sentence.lower())
    # Unlike a long name, a sentence has an article, or a capital even on a preposition.
    is_long = len(lower) >= MIN_WORDS_IN_TITLE_CASE and not {"a", "an", "the"}.isdisjoint(lower)
    inner = _WORD.findall(sentence)[1:-1]
    has_capital = any(
        len(word) > 3 and word.lower() in _SMALL_WORDS for word in inner if word.istitle()
    )
    is_prose = (is_long or (has_capital and len(inner) > 2)) and "," not in sentence
    return is_prose and 3 * sum(map(_is_an_english_name, lower)) < len(lower)


def _usual_case(word: str, language: str, *, is_upper: bool) -> str:
    lower = word.lower()
    if len(lower) != len(word) or not (is_upper or word.istitle()):
        return word
    lemma = lemmas.looked_up(lower, language)
    if lemma is None and len(word) <= MAX_ACRONYM_LENGTH and is_upper and len(word) > 1:
        return word
    is_name = _is_an_english_name(lower) if language == ENGLISH else not lemma or lemma[0].isupper()
    return word[0] + lower[1:] if is_name else lower


def _is_an_english_name(word: str) -> bool:
    if word in _SMALL_WORDS or (english.is_known(word) and not english.is_only_a_name(word)):
        return False
    lemma = lemmas.looked_up(word, ENGLISH)
    return english.is_only_a_name(word) or not lemma or lemma[0].isupper()

"""Words and sentences for a language that has no model, by Unicode's rules and dictionaries."""

from collections.abc import Iterable, Iterator
from functools import cache

from icu4py.breakers import SentenceBreaker, WordBreaker

from picturable.text.analysis import Span, Token
from picturable.text.languages import lower_case


def tokens_of(text: str, language: str) -> Iterator[Token]:
    """With no parts of speech to go by, every word is taken for a noun."""
    for number, sentence in enumerate(_spans(SentenceBreaker(text, language))):
        for start, end in _words(text[sentence.start : sentence.end], language, sentence.start):
            word = text[start:end]
            pos = "NOUN" if any(map(str.isalpha, word)) else "X"
            is_stop = lower_case(word, language) in _stop_words(language)
            yield Token(start, end, pos, "_".join(word.split()), is_stop, number)


def _words(sentence: str, language: str, offset: int) -> Iterator[Span]:
    words: list[Span] = []
    for word in _spans(WordBreaker(sentence, language)):
        around_last = sentence[max(word.start - 2, 0) : word.start + 1]
        if len(words) > 1 and around_last[1:2] == "-" and around_last[::2].isalnum():
            words[-2:] = [Span(words[-2].start, word.end)]
        elif not sentence[word.start].isspace():
            words.append(word)
    return (Span(offset + start, offset + end) for start, end in words)


def _spans(parts: Iterable[str]) -> Iterator[Span]:
    """ICU's own offsets count UTF-16 units, so the parts are measured here."""
    start = 0
    for part in parts:
        yield Span(start, start + len(part))
        start += len(part)


@cache
def _stop_words(language: str) -> frozenset[str]:
    from spacy.util import get_lang_class  # spaCy takes seconds to import.

    try:
        return frozenset(get_lang_class(language).Defaults.stop_words)
    except ImportError:
        return frozenset()

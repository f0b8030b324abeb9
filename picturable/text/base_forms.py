"""The form in which a word or a noun phrase would head a dictionary's entry."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from picturable.text import lemmas
from picturable.text.analysis import Analysis, Token
from picturable.text.indexes.frequencies import word_frequency
from picturable.text.languages import ENGLISH, lower_case
from picturable.text.profiles import NOUNS

# A base form looks odd if it is rarer than this share of the form in the text: troop, clothe.
MIN_BASE_FORM_SHARE = 0.15
# English has made words of their own of some irregular plurals: media, data, bacteria.
MIN_IRREGULAR_SINGULAR_SHARE = 0.5
# Lemmatisers take these nouns for forms of their verbs: "trzęsienia", "zwalczaniu".
_POLISH_GERUND = re.compile(r"(\w{3,}(?:[ae]ni|[ęy]ci))(?:e|a|u|em)")


def base_form(text: Analysis, tokens: Sequence[Token]) -> str:
    """Returns the words as they are written if their base form is not known."""
    changes = _in_english(text, tokens) if text.language == ENGLISH else _agreeing(text, tokens)
    pieces, done = [], tokens[0].start
    for token in tokens:
        word = text.spelling(token)
        pieces += [
            text.text[done : token.start],
            _cased_like(word, changes.get(token, word), text.language),
        ]
        done = token.end
    return " ".join("".join(pieces).split())


def _in_english(text: Analysis, tokens: Sequence[Token]) -> dict[Token, str]:
    """Only the last word is inflected. A name keeps its plural, as in "United States"."""
    last = tokens[-1]
    word = text.spelling(last)
    is_name = word[0].isupper() and (last.pos == "PROPN" or len(tokens) > 1)
    is_gerund = last.pos in NOUNS and word.endswith("ing")
    if is_name or is_gerund or any(token.pos == "ADP" for token in tokens):
        return {}
    lemma = _lemma(text, last)
    is_irregular = last.pos in NOUNS and not word.endswith("s")
    least = MIN_IRREGULAR_SINGULAR_SHARE if is_irregular else MIN_BASE_FORM_SHARE
    of_lemma, of_word = (word_frequency(form.lower(), ENGLISH) for form in (lemma, word))
    return {last: lemma} if of_lemma >= least * of_word else {}


def _agreeing(text: Analysis, tokens: Sequence[Token]) -> dict[Token, str]:
    """The first noun is inflected, and the adjectives on either side of it agree with it."""
    place = next((index for index, token in enumerate(tokens) if token.pos in NOUNS), 0)
    head = tokens[place]
    adjectives = [*tokens[:place], *takewhile(lambda one: one.pos == "ADJ", tokens[place + 1 :])]
    lemma, agree = _lemma(text, head), _ADJECTIVE_FORMS.get(text.language)
    if len(tokens) == 1:
        return {head: lemma}
    if not adjectives:
        # In the Romance languages, a noun straight after another is mostly a mistagged adjective.
        has_complement = agree or tokens[1].pos == "ADP"
        return {head: lemma} if has_complement and head.pos != "PROPN" else {}
    is_inflected = text.spelling(head).lower() != lemma.lower()
    # A German noun often has no ending, though its adjective has one.
    if agree is None or not (is_inflected or text.language == "de"):
        return {}
    forms = {token: agree(token.lemma.lower(), lemma.lower()) for token in adjectives}
    known = {token: form for token, form in forms.items() if form}
    return {head: lemma} | known if len(known) == len(forms) else {}


def _lemma(text: Analysis, token: Token) -> str:
    """The model's lemma knows the context, and the dictionary's stands in where it is wrong."""
    word = text.spelling(token)
    if text.language == "pl" and token.pos == "NOUN" and (gerund := _POLISH_GERUND.fullmatch(word)):
        return f"{gerund[1]}e"
    is_same_word = text.key(token.lemma) == text.key(word)
    return (
        token.lemma
        if is_same_word
        else lemmas.base_form(lower_case(word, text.language), text.language)
    )


def _german_adjective(adjective: str, noun: str) -> str | None:
    """This is the form after the definite article, which is the same for all three genders."""
    form = f"{adjective.removesuffix('e')}e"
    return form if word_frequency(form, "de") > word_frequency(adjective, "de") / 100 else None


def _polish_adjective(adjective: str, noun: str) -> str | None:
    """A noun's ending gives its gender, with few exceptions."""
    if not adjective.endswith(("y", "i")):
        return None
    stem = adjective.removesuffix("y")
    if noun.endswith(("o", "e", "ę", "um")):
        return f"{stem}e"
    if noun.endswith(("a", "ść")):
        return f"{stem[:-1]}a" if stem.endswith(("ki", "gi")) else f"{stem}a"
    return adjective


_ADJECTIVE_FORMS: dict[str, Callable[[str, str], str | None]] = {
    "de": _german_adjective,
    "pl": _polish_adjective,
}


def _cased_like(word: str, form: str, language: str) -> str:
    """Returns the form, with the word's capitals in the letters that they share."""
    pairs = zip(lower_case(word, language), lower_case(form, language), strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return word[:shared] + form[shared:]

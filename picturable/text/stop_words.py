"""Telling a stop word from a noun or a name that is spelt the same: a well, a can, the US."""

from typing import TYPE_CHECKING

from picturable.text import english
from picturable.text.languages import ENGLISH
from picturable.text.profiles import NOUNS

if TYPE_CHECKING:
    from spacy.tokens import Token

_ARTICLES = frozenset({"a", "an", "the"})
_ALWAYS_STOP_WORDS = frozenset(
    """
    all another few first former last latter least less many more most much next nothing once
    one other others own same something third whole while
    """.split()
)


def reading(token: "Token") -> tuple[str, bool]:
    """Returns a token's part of speech, and whether it is used as a stop word."""
    pos = token.pos_ or "X"
    # The lists of languages with many inflections have only some forms of each word.
    is_listed = token.is_stop or (
        token.lang_ != ENGLISH and pos not in NOUNS and token.vocab[token.lemma_].is_stop
    )
    if not is_listed or token.i == 0:
        return pos, is_listed
    if _is_acronym(token):
        return "PROPN", False
    if token.lang_ != ENGLISH:
        return pos, not (pos in NOUNS and token.nbor(-1).pos_ in ("DET", "ADJ"))
    if pos == "PROPN" and token.is_title and not token.is_sent_start and len(token) > 1:
        return pos, not english.may_be_a_noun(token.lower_)
    return ("NOUN", False) if _is_english_noun(token) else (pos, True)


def _is_acronym(token: "Token") -> bool:
    """Capitals mark a name such as US or WHO only among words that are not in capitals."""
    before = token.nbor(-1)
    has_capitals = len(token) > 1 and token.is_upper and token.is_alpha and not before.is_upper
    return has_capitals and (token.pos_ in NOUNS or before.lower_ == "the")


def _is_english_noun(token: "Token") -> bool:
    if token.lower_ in _ALWAYS_STOP_WORDS or not english.may_be_a_noun(token.lower_):
        return False
    before = token.nbor(-1)
    after = token.doc[token.i + 1 : token.i + 2]
    if token.pos_ in NOUNS:
        return before.pos_ in ("DET", "ADJ", "NOUN", "PROPN") or before.tag_ in ("PRP$", "POS")
    # No inflected verb follows a modal, so "a tin can lies" has none.
    if token.tag_ == "MD" and before.pos_ == "NOUN":
        verbs = [word.lower_ for word in after if word.pos_ in ("VERB", "AUX")]
        return any(english.uninflected(verb) != verb for verb in verbs)
    # The tagger seldom doubts "can" or "well", even right after an article.
    modifies = any(word.pos_ in ("ADJ", "NOUN", "PROPN") or word.tag_ == "VBN" for word in after)
    return before.lower_ in _ARTICLES and before.pos_ == "DET" and not modifies

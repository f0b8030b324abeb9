"""A name's dictionary form, its kind, and the plain keyword that it implies."""

import re
from collections import Counter
from itertools import takewhile

from picturable.systems.auto.candidates import Mention
from picturable.systems.auto.keywords import entities, general
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.base import Kind
from picturable.text.analysis import Span
from picturable.text.base_forms import base_form
from picturable.text.languages import ENGLISH

MAX_CONTEXT_CHARACTERS = 80
BEFORE_A_PLACE = ("in", "at", "near", "across", "outside")
# These nouns for places also end people's names.
SURNAMES = frozenset(
    "beach church field forest hall hill house lake lane marsh moor park street temple wood".split()
)
_NO_NAME = re.compile(r"[IVX]+|.|.*_.*|.*\.[A-Za-z]{3,4}")


def describe_name(name: KeywordCandidate) -> bool:
    """Fills in a name's spelling, kind and broader keywords. Returns whether it is a keyword."""
    key = name.mentions[0].source.key
    whole = [mention for mention in name.mentions if key(mention.spelling) == name.key]
    mention = min(whole, key=lambda mention: mention.spelling.isupper())
    words = list(map(mention.source.spelling, mention.tokens))
    name.spelling, name.keyword = _spelling(mention, words), None
    labels = Counter(filter(None, map(_label_of, whole)))
    guess = entities.KINDS.get(max(labels, key=labels.__getitem__, default=""), Kind.THING)
    guess = Kind.PLACE if name.spelling in entities.well_known_places() else guess
    name.kind = guess or Kind.THING
    if key.language == ENGLISH and name.kind in (Kind.PERSON, Kind.THING):
        name.kind = _kind_in_context(mention, name.kind)
    ends = (words[-1], words[0]) if words[1:] else ()
    head = next((word for word in ends if entities.place_noun(word, key)), "")
    is_surname = name.kind == Kind.PERSON and words[1:] == [head] and head.lower() in SURNAMES
    if head and not is_surname:
        name.kind = Kind.PLACE
        name.broader = general.implied_by(general.by_key(key.language).get(key(head)))
    elif key.language == "de" and name.kind == Kind.PLACE:
        name.broader = general.implied_by(general.german_head(words[-1]))
    return not _NO_NAME.fullmatch(name.spelling) and (guess is not None or len(words) > 1)


def _label_of(mention: Mention) -> str:
    (start, end), source = mention.span, mention.source
    found = entities.entities_in(source.cased, source.language)
    return next((one.label for one in reversed(found) if one.start < end and start < one.end), "")


def _spelling(mention: Mention, words: list[str]) -> str:
    source = mention.source
    count = len(list(takewhile(lambda token: token.pos == "ADJ", mention.tokens[:-1])))
    if source.language == "de" and count:
        noun = mention.tokens[count]
        before = source.text[max(noun.start - MAX_CONTEXT_CHARACTERS, 0) : noun.start]
        adjectives, is_plural = entities.german_nominative(words[:count], before, words[count])
        head = words[count] if is_plural else base_form(source, [noun])
        return " ".join(
            [*adjectives, head, *source.spelling(Span(noun.end, mention.span.end)).split()]
        )
    if source.language != ENGLISH and (len(words) == 1 or source.language == "pl"):
        return base_form(source, mention.tokens)
    return " ".join(mention.spelling.split())


def _kind_in_context(mention: Mention, guess: Kind) -> Kind:
    """The recogniser takes many rare words for people, who are not "in" or "a famous"."""
    source, is_short = mention.source, len(mention.tokens) == 1
    if not mention.position:
        return guess
    before, end = source.tokens[mention.position - 1], mention.position + len(mention.tokens)
    if is_short and source.spelling(before).lower() in BEFORE_A_PLACE:
        return Kind.PLACE
    if before.pos == "DET" or (is_short and before.pos == "ADJ"):
        after = map(source.spelling, source.tokens[end : end + 1])
        is_place = not is_short and any(entities.place_noun(word, source.key) for word in after)
        return Kind.PLACE if is_place else Kind.THING
    return guess

"""Writing a candidate as a tag: in its base form, and with capitals only where they belong."""

from collections import Counter

from picturable.systems.auto.candidates import Candidate, Mention
from picturable.text.base_forms import base_form
from picturable.text.languages import lower_case
from picturable.text.lemmas import NOUNS_HAVE_CAPITALS


def spelling_of(candidate: Candidate) -> str:
    key = candidate.mentions[0].source.key
    # A surname counts as a mention of the full name, but is no spelling of it.
    own = [mention for mention in candidate.mentions if key(mention.spelling) == candidate.key]
    # Titles and the starts of sentences have capitals whatever the word.
    title = candidate.in_title[0].source if candidate.in_title else None
    telling = [one for one in own if one.source is not title and not one.opens_sentence]
    mentions = telling or own
    uses = Counter(mention.spelling for mention in mentions)
    best = min(mentions, key=lambda mention: (_inflected_words(mention), -uses[mention.spelling]))
    base = base_form(best.source, best.tokens)
    written = base if key(base) == candidate.key else best.spelling
    return written if telling else _without_position_capital(written, best)


def _inflected_words(mention: Mention) -> int:
    spell = mention.source.spelling
    return sum(spell(token).lower() != token.lemma.lower() for token in mention.tokens)


def _without_position_capital(written: str, mention: Mention) -> str:
    first, last = mention.tokens[0], mention.tokens[-1]
    keeps_capital = (
        first.pos == "PROPN"
        or (first.pos == "NOUN" and mention.source.language in NOUNS_HAVE_CAPITALS)
        # The adjective of "Soviet Union" is part of the name.
        or (first.pos == "ADJ" and last.pos == "PROPN")
        or not _is_capitalised(mention.source.spelling(first))
    )
    return (
        written if keeps_capital else lower_case(written, mention.source.language)[0] + written[1:]
    )


def _is_capitalised(word: str) -> bool:
    """True for "Train", and false for "DNA", "T-shirt" and "mRNA"."""
    return word[0].isupper() and word[1:2].isalpha() and word[1:].islower()

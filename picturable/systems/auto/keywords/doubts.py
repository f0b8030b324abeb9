"""The keywords that are dropped or kept whatever their confidence.

People's keywords teach what is often given. That lifts "water" and "city" onto pictures that show
neither, and undervalues names and compounds. These limits were set by reading tags beside pictures.
"""

from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.base import Document, Kind

# These are the least matches with the picture.
OF_A_TITLES_THING = 1.0
OF_AN_IMPLIED_WORD = 2.0
OF_A_STORYS_THING = 2.3
OF_AN_UNNAMED_WORD = 3.2
OF_A_SHOWN_WORD = 3.5
OF_A_PLAIN_SIGHT = 4.3
MAX_OUTDONE = 0.6
MAX_LEAD_OF_A_RIVAL = 1.5
MIN_LOG_ODDS_OF_A_STORYS_NAME = -1.3


def is_doubtful(word: KeywordCandidate, outdone: float, lead_of_a_rival: float) -> bool:
    """A caption tells of its picture, whereas a story mentions much that is not in it."""
    if word.in_caption:
        return False
    if word.is_name:
        return _is_name_doubtful(word)
    if word.match is None or lead_of_a_rival > MAX_LEAD_OF_A_RIVAL:
        return True
    if word.mentions and word.kind == Kind.TOPIC and not word.keyword:
        return word.match < (OF_A_SHOWN_WORD if word.in_title else OF_A_PLAIN_SIGHT)
    if word.in_title:
        return word.match < (OF_A_TITLES_THING if word.kind == Kind.THING else OF_A_STORYS_THING)
    is_a_thing = word.in_text and word.kind == Kind.THING
    least = OF_A_STORYS_THING if is_a_thing else OF_AN_UNNAMED_WORD
    return word.match < least or outdone > MAX_OUTDONE


def _is_name_doubtful(name: KeywordCandidate) -> bool:
    match = name.match or 0
    if name.in_title and name.kind in (Kind.PERSON, Kind.PLACE):
        return False
    if name.kind not in (Kind.PERSON, Kind.PLACE) and not name.may_be_a_person:
        return match < OF_A_SHOWN_WORD
    is_in_passing = name.kind == Kind.PLACE and len(name.in_text) == 1
    is_weak = name.log_odds < MIN_LOG_ODDS_OF_A_STORYS_NAME
    return (is_in_passing and match < OF_AN_IMPLIED_WORD) or (is_weak and match < OF_A_SHOWN_WORD)


def is_wanted(word: KeywordCandidate, document: Document, best_of_names: float) -> bool:
    """`best_of_names` is the best match of any name: of several places, a picture shows one.

    Whoever chose a vocabulary wants those of its terms that the text has.
    """
    match = word.match or 0
    if word.is_doubtful or not word.mentions:
        return not word.is_doubtful and match >= OF_A_PLAIN_SIGHT
    is_seen = match >= OF_A_SHOWN_WORD
    if word.is_name:
        is_subject = word.is_prominent and (word.kind == Kind.PLACE or word.may_be_a_person)
        if is_subject or (is_seen and (word.is_prominent or match >= best_of_names)):
            return True
    elif len(word.words) > 1 and word.kind == Kind.THING:
        signs = [word.is_settled, len(word.mentions) > 1, is_seen or word.in_caption]
        if sum(signs) > 1:
            return True
    is_likely = word.in_caption or word.match is None or is_seen
    return is_likely and bool(document.terms and document.terms.label_for(word.spelling))

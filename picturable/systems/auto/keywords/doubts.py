"""The keywords that are dropped or kept whatever their confidence.

People's keywords teach what is often given, which lifts "water" and "city" onto pictures that show
neither. These limits were set by reading tags beside training pictures.
"""

from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.base import Document, Kind

MIN_MATCH_OF_A_TITLES_WORD = 1.0
MIN_MATCH_OF_AN_IMPLIED_WORD = 2.0
MIN_MATCH_OF_A_STORYS_WORD = 2.3
MIN_MATCH_OF_AN_UNNAMED_WORD = 3.2
MIN_MATCH_OF_A_SHOWN_NAME = 3.5
MAX_OUTDONE = 0.6
MAX_LEAD_OF_A_RIVAL = 2


def is_doubtful(word: KeywordCandidate, outdone: float, lead_of_a_rival: float) -> bool:
    """A caption tells of its picture, whereas a story mentions much that is not in it."""
    if word.in_caption or word.kind == Kind.PERSON:
        return False
    if word.kind == Kind.PLACE and word.is_name:
        is_in_passing = not word.in_title and len(word.in_text) == 1
        return is_in_passing and (word.match or 0) < MIN_MATCH_OF_AN_IMPLIED_WORD
    if word.match is None and word.is_name:
        return not word.in_title
    if word.match is None or lead_of_a_rival > MAX_LEAD_OF_A_RIVAL:
        return True
    if word.in_title:
        return word.match < MIN_MATCH_OF_A_TITLES_WORD
    least = MIN_MATCH_OF_A_STORYS_WORD if word.in_text else MIN_MATCH_OF_AN_UNNAMED_WORD
    return word.match < least or outdone > MAX_OUTDONE


def is_wanted(word: KeywordCandidate, document: Document, *, is_prominent: bool) -> bool:
    """People's keywords undervalue names and compounds, which an editor wants if they are shown.

    Whoever chose a vocabulary wants those of its terms that the text has.
    """
    if word.is_doubtful or not word.mentions:
        return False
    is_seen = (word.match or 0) >= MIN_MATCH_OF_A_SHOWN_NAME
    if word.is_name and (is_seen or (is_prominent and word.kind in (Kind.PERSON, Kind.PLACE))):
        return True
    is_compound = not word.is_name and len(word.words) > 1 and word.kind == Kind.THING
    if (
        is_compound
        and sum([word.is_settled, len(word.mentions) > 1, is_seen or word.in_caption]) > 1
    ):
        return True
    return bool(document.terms and document.terms.label_for(word.spelling))

from dataclasses import dataclass
from typing import NamedTuple

from picturable.text.languages import ENGLISH

# These prefixes of an annotator's name record where tags came from, so that their origin survives
# an export and an import.
MODEL_PREFIX = "model:"
COUNTS_PREFIX = "counts:"
VOTER_PREFIX = "voter:"
RIGHT, WRONG = "right", "wrong"
SHOWS, ABOUT = "shows", "about"
JUDGES_MARKS, MEANING_MARKS = (RIGHT, WRONG), (SHOWS, ABOUT)
MARKS = (*JUDGES_MARKS, *MEANING_MARKS)
CSV_HEADING = ("id", "annotator", "rank", "tag", "start", "end")
MAX_TAGS = 100
MAX_TAG_LENGTH = 200


class Pick(NamedTuple):
    text: str
    start: int | None = None
    end: int | None = None
    mark: str = ""
    """What the annotator said of the tag, such as "right" or "shows", if they were asked."""


@dataclass(frozen=True)
class Answer:
    """One person's tags for one item, the best one first."""

    id: str
    annotator: str
    tags: list[Pick]
    seconds: float | None = None
    verdict: str = ""
    """The review status, "approved" or "rejected", if the file has one."""
    reason: str = ""
    """Why the answer was rejected."""
    language: str = ENGLISH
    """The item's language, by which an export adds up the votes for one tag."""

"""A possible keyword, with all that is learnt about it on the way to its confidence."""

from collections import Counter
from dataclasses import dataclass, field

from picturable.systems.auto.candidates import Candidate
from picturable.systems.auto.keywords.general import Keyword
from picturable.systems.base import Document, Kind


@dataclass
class KeywordCandidate(Candidate):
    spelling: str = ""
    kind: Kind | None = Kind.THING
    is_name: bool = False
    is_settled: bool = False
    """Whether a list or the vocabulary has it."""
    keyword: Keyword | None = None
    """Its entry in the general list."""
    broader: dict[Keyword, int] = field(default_factory=dict)
    """The general keywords that it implies, each with the number of steps to it."""
    uses: Counter[str] = field(default_factory=Counter)
    """Counts its mentions as a "name", a "whole" noun, a "species", a "head" or a "modifier"."""

    features: dict[str, dict[str, float]] = field(default_factory=dict)
    """The inputs of each regression that has scored it."""
    log_odds: float = 0
    in_caption: bool = False
    is_prominent: bool = False
    match: float | None = None
    is_doubtful: bool = False
    """Whether the picture fails to bear it out."""
    is_wanted: bool = False
    """Whether it is given even where its confidence is poor."""
    narrower: str = ""
    """The likeliest candidate that implies it."""

    @property
    def may_be_a_person(self) -> bool:
        """The recogniser misses some people, whose names then count as those of things."""
        is_like_one = len(self.words) > 1 and all(word[0].isalpha() for word in self.words)
        return self.kind == Kind.PERSON or (
            self.is_name and self.kind == Kind.THING and is_like_one
        )

    @classmethod
    def of(cls, keyword: Keyword, document: Document) -> "KeywordCandidate":
        name = keyword.names[document.language]
        return cls(
            document.key(name),
            spelling=name,
            kind=Kind(keyword.kind),
            is_settled=True,
            keyword=keyword,
            broader=keyword.ancestors,
        )

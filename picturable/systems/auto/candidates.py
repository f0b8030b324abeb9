"""A document's words and phrases, each with the places where it is mentioned."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from picturable.systems.base import Document
from picturable.text.analysis import Analysis, Span, Token
from picturable.text.phrases import noun_phrases
from picturable.text.profiles import Profile


class Mention(NamedTuple):
    source: Analysis
    span: Span
    position: int
    """The index of the first token."""
    tokens: Sequence[Token]
    is_whole: bool
    """False for a part of a longer phrase, such as "Union" in "Soviet Union"."""

    @property
    def spelling(self) -> str:
        return self.source.spelling(self.span)

    @property
    def is_name(self) -> bool:
        return self.tokens[0].pos == self.tokens[-1].pos == "PROPN"

    @property
    def opens_sentence(self) -> bool:
        before = self.source.tokens[max(self.position - 2, 0) : self.position]
        sentence = self.tokens[0].sentence
        return "\n" in self.source.text[max(self.span.start - 2, 0) : self.span.start] or not any(
            token.sentence == sentence and self.source.is_word(token) for token in before
        )


@dataclass
class Candidate:
    key: str
    in_text: list[Mention] = field(default_factory=list)
    in_title: list[Mention] = field(default_factory=list)

    @property
    def mentions(self) -> list[Mention]:
        return self.in_text + self.in_title

    @property
    def words(self) -> list[str]:
        return self.key.split()


def candidates_of(document: Document, profile: Profile) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for source in (document.text, document.title):
        for mention in _mentions(source, profile):
            if tag_key := source.key(mention.spelling):
                if tag_key not in found:
                    found[tag_key] = Candidate(tag_key)
                candidate = found[tag_key]
                mentions = candidate.in_text if source is document.text else candidate.in_title
                mentions.append(mention)
    if profile is Profile.NOUNS_AND_PHRASES:
        _join_surnames(found)
    return list(found.values())


def _mentions(source: Analysis, profile: Profile) -> Iterator[Mention]:
    words = [Span(token.start, token.end) for token in profile.candidates(source)]
    phrases = noun_phrases(source) if profile is Profile.NOUNS_AND_PHRASES else []
    starts = [token.start for token in source.tokens]
    reached = 0
    for span in sorted([*words, *phrases], key=lambda span: (span.start, -span.end)):
        first, end = bisect_left(starts, span.start), bisect_left(starts, span.end)
        yield Mention(source, span, first, source.tokens[first:end], span.end > reached)
        reached = max(reached, span.end)


def _join_surnames(found: dict[str, Candidate]) -> None:
    """Counts "Mendel" as a mention of "Gregor Mendel", if no other name of the text ends so."""
    full_names = defaultdict(list)
    for candidate in found.values():
        if len(candidate.words) > 1 and any(map(_is_full_name, candidate.mentions)):
            full_names[candidate.words[-1]].append(candidate)
    for surname, (full_name, *others) in full_names.items():
        short = found.get(surname)
        if short and not others and all(mention.is_name for mention in short.mentions):
            full_name.in_text += [mention for mention in short.in_text if mention.is_whole]
            full_name.in_title += [mention for mention in short.in_title if mention.is_whole]
            del found[surname]


def _is_full_name(mention: Mention) -> bool:
    return mention.is_whole and all(token.pos == "PROPN" for token in mention.tokens)

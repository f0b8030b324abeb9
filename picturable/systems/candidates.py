"""The words and phrases of a text that a system may choose from."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from picturable.systems.base import PHRASES, Document
from picturable.text.analysis import Analysis, Span, Token
from picturable.text.keys import key
from picturable.text.profiles import Profile


class Candidate(NamedTuple):
    spelling: str
    start: int
    """Where it first occurs."""
    words: tuple[str, ...]
    """The keys of the words that it is scored by: its own, or those inside a phrase."""


def phrases_under(profile: Profile) -> set[str]:
    """For `System.uses`."""
    return {PHRASES} if profile is Profile.NOUNS_AND_PHRASES else set()


def candidates_of(
    text: Analysis, words: Sequence[Token], phrases: Iterable[Span] = ()
) -> dict[str, Candidate]:
    """By key. A phrase is left out if it holds none of the words."""
    found: dict[str, Candidate] = {}
    keys = [key(text.text[word.start : word.end]) for word in words]
    for word, word_key in zip(words, keys, strict=True):
        if word_key not in found:
            found[word_key] = Candidate(text.spelling(word), word.start, (word_key,))
    starts = [word.start for word in words]
    for phrase in phrases:
        inside = keys[bisect_left(starts, phrase.start) : bisect_left(starts, phrase.end)]
        if inside:
            spelling = text.spelling(phrase)
            found.setdefault(key(spelling), Candidate(spelling, phrase.start, tuple(inside)))
    return found


def profile_candidates(document: Document, profile: Profile) -> dict[str, Candidate]:
    phrases = document.phrases if phrases_under(profile) else ()
    return candidates_of(document.text, profile.candidates(document.text), phrases)


def best_first(scored: Iterable[tuple[Candidate, float]]) -> list[tuple[str, float]]:
    """A tie goes to the earlier candidate, and then to the shorter one."""
    ranked = sorted(scored, key=lambda pair: (-pair[1], pair[0].start, len(pair[0].spelling)))
    return [(candidate.spelling, score) for candidate, score in ranked]

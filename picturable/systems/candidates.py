"""The words and phrases of a text that a system may choose from."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from picturable.systems.base import PHRASES, Document
from picturable.text.analysis import Analysis, Span, Token
from picturable.text.profiles import Profile


class Candidate(NamedTuple):
    spelling: str
    start: int
    """The offset of the candidate's first occurrence."""
    words: tuple[str, ...]
    """The keys that the candidate is scored by: a word's own key, or the keys of a phrase's words.
    """


def phrases_under(profile: Profile) -> set[str]:
    """Returns `{PHRASES}` if the profile admits phrases, in the form that `System.uses` needs."""
    return {PHRASES} if profile is Profile.NOUNS_AND_PHRASES else set()


def candidates_of(
    text: Analysis, words: Sequence[Token], phrases: Iterable[Span] = ()
) -> dict[str, Candidate]:
    """Returns the candidates by key. A phrase is left out if it contains none of `words`."""
    candidates: dict[str, Candidate] = {}
    keys = [text.key(text.text[word.start : word.end]) for word in words]
    for word, word_key in zip(words, keys, strict=True):
        if word_key not in candidates:
            candidates[word_key] = Candidate(text.spelling(word), word.start, (word_key,))
    starts = [word.start for word in words]
    for phrase in phrases:
        inside = keys[bisect_left(starts, phrase.start) : bisect_left(starts, phrase.end)]
        if inside:
            spelling = text.spelling(phrase)
            candidates.setdefault(
                text.key(spelling), Candidate(spelling, phrase.start, tuple(inside))
            )
    return candidates


def profile_candidates(document: Document, profile: Profile) -> dict[str, Candidate]:
    phrases = document.phrases if phrases_under(profile) else ()
    return candidates_of(document.text, profile.candidates(document.text), phrases)


def best_first(scored: Iterable[tuple[Candidate, float]]) -> list[tuple[str, float]]:
    """Sorts by score. A tie goes to the earlier candidate, and then to the shorter candidate."""
    ranked = sorted(scored, key=lambda pair: (-pair[1], pair[0].start, len(pair[0].spelling)))
    return [(candidate.spelling, score) for candidate, score in ranked]

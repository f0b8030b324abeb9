"""Leaving out a tag that says again what a better one says: "Mendel" after "Gregor Mendel"."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from picturable.text.languages import UNSPACED_LANGUAGES

T = TypeVar("T")


def without_near_repeats(
    best_first: Iterable[T], key_of: Callable[[T], str], language: str
) -> Iterator[T]:
    """Skips each tag whose words include, or are among, the words of an earlier tag."""
    earlier: list[str] = []
    for tag in best_first:
        if not any(_overlap(key_of(tag), other, language) for other in earlier):
            earlier.append(key_of(tag))
            yield tag


def _overlap(one: str, other: str, language: str) -> bool:
    if language in UNSPACED_LANGUAGES:
        return one in other or other in one
    words, other_words = set(one.split()), set(other.split())
    return words <= other_words or words >= other_words

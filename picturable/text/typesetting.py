"""Undoing what typesetting does to words: ligatures, soft hyphens and breaks at a line's end."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from picturable.text import lemmas

MAX_PART_LENGTH = 40
MARKS = "\N{SOFT HYPHEN}\N{ZERO WIDTH NO-BREAK SPACE}\N{WORD JOINER}"
_LINE_END = r"[ \t]{0,9}\r?\n[ \t]{0,9}"
_TYPESET = re.compile(
    rf"(?<=[^\W\d_])(?P<hyphen>[-‐\N{{SOFT HYPHEN}}]){_LINE_END}(?=[^\W\d_])|[{MARKS}\ufb00-\ufb06]"
)
_WORD = re.compile(r"[^\W\d_]+")


class Plain(NamedTuple):
    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    """For each character of the text, these say where its source starts and ends."""


def plainly_set(text: str, language: str) -> str:
    return _TYPESET.sub(lambda found: _replacement(found, language), text)


def with_offsets(text: str, language: str) -> Plain:
    if not _TYPESET.search(text):
        return Plain(text, range(len(text)), range(1, len(text) + 1))
    characters = list(_characters(text, language))
    return Plain(
        "".join(character for character, _, _ in characters),
        [start for _, start, _ in characters],
        [end for _, _, end in characters],
    )


def _characters(text: str, language: str) -> Iterator[tuple[str, int, int]]:
    done = 0
    for found in _TYPESET.finditer(text):
        yield from ((text[at], at, at + 1) for at in range(done, found.start()))
        yield from ((character, *found.span()) for character in _replacement(found, language))
        done = found.end()
    yield from ((text[at], at, at + 1) for at in range(done, len(text)))


def _replacement(found: re.Match[str], language: str) -> str:
    if found[0][0] in MARKS:
        return ""
    if not found["hyphen"]:
        return unicodedata.normalize("NFKC", found[0])
    before = _WORD.findall(found.string[max(found.start() - MAX_PART_LENGTH, 0) : found.start()])
    after = _WORD.findall(found.string[found.end() : found.end() + MAX_PART_LENGTH])
    left, right = (unicodedata.normalize("NFKC", part) for part in (before[-1], after[0]))
    if lemmas.is_known((left + right).lower(), language):
        return ""
    # The hyphen of "well-known" or "anti-American" was there before the line was broken.
    are_words = all(lemmas.is_known(part.lower(), language) for part in (left, right))
    return "-" if are_words or right.istitle() else ""

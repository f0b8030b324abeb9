"""What may be picked from a text, and the check on what was."""

import re
from collections.abc import Iterable, Sequence

from picturable.errors import Refusal
from picturable.formats.tag_files.answer import Pick
from picturable.text.analysis import Span
from picturable.text.keys import key

# [start, end, group]. Candidates that are the same tag share a group.
Candidates = Sequence[Sequence[int]]


def group_spans(
    text: str, words: Iterable[Span], phrases: Iterable[Span]
) -> tuple[Candidates, ...]:
    groups: dict[str, int] = {}
    return tuple(
        [(start, end, groups.setdefault(key(text[start:end]), len(groups))) for start, end in spans]
        for spans in (words, phrases)
    )


def accept(text: str, offered: Candidates, picked: Iterable[Span], fewest: int) -> list[Span]:
    """The picks in their order, without repeats of a tag. Anything not on offer is refused."""
    group_of = {(start, end): group for start, end, group in offered}
    firsts: dict[int, Span] = {}
    for span in picked:
        if not 0 <= span.start < span.end <= len(text):
            raise Refusal(f"The span from {span.start} to {span.end} is not inside the text.")
        if span not in group_of:
            raise Refusal(
                f"“{text[span.start : span.end][:80]}” is neither a word of the text nor one of "
                "the phrases on offer."
            )
        firsts.setdefault(group_of[span], span)
    if len(firsts) < fewest:
        raise Refusal(f"Pick at least {fewest} different tags. You have {len(firsts)}.")
    return list(firsts.values())


def locate(text: str, picks: Iterable[Pick]) -> list[Pick]:
    """Imported tags without repeats, each with its place in the text if it has one."""
    firsts: dict[str, Pick] = {}
    for pick in picks:
        if pick.start is None or pick.end is None:
            pick = _first_occurrence(text, pick.text)
        elif (found := text[pick.start : pick.end]) != pick.text or (
            pick.end != pick.start + len(found)
        ):
            raise Refusal(
                f"From {pick.start} to {pick.end} the text has “{found[:80]}”, not “{pick.text}”."
            )
        firsts.setdefault(key(pick.text), pick)
    firsts.pop("", None)
    return list(firsts.values())


def _first_occurrence(text: str, tag: str) -> Pick:
    found = re.search(rf"(?<!\w){re.escape(tag)}(?!\w)", text, re.IGNORECASE)
    return Pick(found[0], *found.span()) if found else Pick(tag)

"""The spans of a text that may be picked as tags, and the validation of picked spans."""

import re
from collections.abc import Iterable, Sequence

from picturable.errors import Refusal
from picturable.formats.tag_files.answer import Pick
from picturable.text.analysis import Analysis, Span
from picturable.text.keys import Key
from picturable.text.languages import UNSPACED_LANGUAGES

# Each candidate is [start, end, group]. Candidates that are the same tag share a group.
Candidates = Sequence[Sequence[int]]


def group_spans(text: Analysis, phrases: Iterable[Span]) -> tuple[Candidates, ...]:
    """Returns the text's words and its phrases as candidates."""
    groups: dict[str, int] = {}
    return tuple(
        [(*span, groups.setdefault(text.key(text.spelling(span)), len(groups))) for span in spans]
        for spans in (text.words(), phrases)
    )


def accept(text: str, offered: Candidates, picked: Iterable[Pick], fewest: int) -> list[Pick]:
    """Returns the picked spans in order, without repeated tags. Refuses spans not on offer."""
    group_of = {(start, end): group for start, end, group in offered}
    first_picks: dict[int, Pick] = {}
    for pick in picked:
        if pick.start is None or pick.end is None:
            raise Refusal("Each tag needs a start and an end.")
        span = Span(pick.start, pick.end)
        if not 0 <= span.start < span.end <= len(text):
            raise Refusal(f"The span from {span.start} to {span.end} is not inside the text.")
        if span not in group_of:
            raise Refusal(
                f"“{text[span.start : span.end][:80]}” is neither a word of the text nor one of "
                "the phrases on offer."
            )
        first_picks.setdefault(group_of[span], Pick(text[span.start : span.end], *span))
    if len(first_picks) < fewest:
        raise Refusal(f"Pick at least {fewest} different tags. You have {len(first_picks)}.")
    return list(first_picks.values())


def locate(text: str, picks: Iterable[Pick], key: Key) -> list[Pick]:
    """Returns imported tags without repeats, each with its span if it occurs in the text."""
    first_picks: dict[str, Pick] = {}
    for pick in picks:
        if pick.start is None or pick.end is None:
            pick = _first_occurrence(text, pick.text, key.language)
        elif (found := text[pick.start : pick.end]) != pick.text or (
            pick.end != pick.start + len(found)
        ):
            raise Refusal(
                f"From {pick.start} to {pick.end} the text has “{found[:80]}”, not “{pick.text}”."
            )
        first_picks.setdefault(key(pick.text), pick)
    first_picks.pop("", None)
    return list(first_picks.values())


def _first_occurrence(text: str, tag: str, language: str) -> Pick:
    pattern = (
        re.escape(tag) if language in UNSPACED_LANGUAGES else rf"(?<!\w){re.escape(tag)}(?!\w)"
    )
    found = re.search(pattern, text, re.IGNORECASE)
    return Pick(found[0], *found.span()) if found else Pick(tag)

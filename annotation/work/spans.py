"""The spans of a text that are offered as tags, and those of imported tags."""

import re
import unicodedata
from collections.abc import Iterable

from annotation.work.details import Candidates
from picturable.errors import Refusal
from picturable.formats.tag_files.answer import MAX_TAG_LENGTH, Pick
from picturable.text.analysis import Analysis, Span
from picturable.text.keys import Key
from picturable.text.languages import UNSPACED_LANGUAGES


def group_spans(text: Analysis, phrases: Iterable[Span]) -> tuple[Candidates, ...]:
    """Returns the text's words and its phrases as candidates."""
    groups: dict[str, int] = {}
    function_words = set(text.function_words())

    def group_of(span: Span) -> int:
        number = groups.setdefault(text.key(text.spelling(span)), len(groups))
        return -number - 1 if span in function_words else number

    return tuple([(*span, group_of(span)) for span in spans] for spans in (text.words(), phrases))


def locate(text: str, picks: Iterable[Pick], key: Key) -> list[Pick]:
    """Returns imported tags without repeats, each with its span if it occurs in the text."""
    first_picks: dict[str, Pick] = {}
    for pick in picks:
        if not pick.text and pick.start is not None and pick.end is not None:
            if not pick.start < pick.end <= min(len(text), pick.start + MAX_TAG_LENGTH):
                raise Refusal(
                    f"From {pick.start} to {pick.end} is no span of up to {MAX_TAG_LENGTH} "
                    f"characters in a text of {len(text):,}."
                )
            pick = pick._replace(text=text[pick.start : pick.end].strip())
        if pick.start is None or pick.end is None:
            pick = _first_occurrence(text, pick.text, key.language)._replace(mark=pick.mark)
        elif (found := text[pick.start : pick.end]).strip() != pick.text or pick.end > len(text):
            raise Refusal(
                f"From {pick.start} to {pick.end} the text has “{found[:80]}”, not “{pick.text}”."
            )
        else:
            # A selection often takes in the space beside a word.
            start = pick.start + found.index(pick.text)
            pick = pick._replace(start=start, end=start + len(pick.text))
        first_picks.setdefault(key(pick.text), pick)
    first_picks.pop("", None)
    return list(first_picks.values())


def _first_occurrence(text: str, tag: str, language: str) -> Pick:
    tag = tag if tag in text else unicodedata.normalize("NFC", tag)
    pattern = (
        re.escape(tag) if language in UNSPACED_LANGUAGES else rf"(?<!\w){re.escape(tag)}(?!\w)"
    )
    found = re.search(pattern, text, re.IGNORECASE)
    return Pick(found[0], *found.span()) if found else Pick(tag)

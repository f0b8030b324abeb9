"""Highlighting the occurrences of predicted tags in their text."""

from picturable.systems.base import Tag
from picturable.text.analysis import Analysis
from picturable.text.languages import UNSPACED_LANGUAGES
from picturable.text.phrases import MAX_WORDS


def marked(tags: list[Tag], text: Analysis) -> list[tuple[str, bool]]:
    """Splits the text into (piece, is_tag) pairs. Any inflected form of a tag counts as the tag."""
    words, key = text.words(), text.key
    wanted = {key(tag.text) for tag in tags}
    has_spaces = text.language not in UNSPACED_LANGUAGES
    longest = max((len(tag.split()) for tag in wanted), default=0) if has_spaces else MAX_WORDS
    pieces, done = [], 0
    for first, word in enumerate(words):
        if word.start < done:
            continue
        for end in range(min(first + longest, len(words)), first, -1):
            last = words[end - 1].end
            if key(text.text[word.start : last]) in wanted:
                pieces += [
                    (text.text[done : word.start], False),
                    (text.text[word.start : last], True),
                ]
                done = last
                break
    return [*pieces, (text.text[done:], False)]

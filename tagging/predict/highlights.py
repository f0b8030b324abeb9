"""Highlighting the occurrences of predicted tags in their text."""

from picturable.systems.base import Tag
from picturable.text.analysis import Analysis
from picturable.text.keys import key


def marked(tags: list[Tag], text: Analysis) -> list[tuple[str, bool]]:
    """Splits the text into (piece, is_tag) pairs. Any inflected form of a tag counts as the tag."""
    words = text.words()
    keys = [key(text.spelling(word)).split() for word in words]
    wanted = {tuple(key(tag.text).split()) for tag in tags}
    longest = max(map(len, wanted), default=0)
    pieces, done = [], 0
    for first, word in enumerate(words):
        if word.start < done:
            continue
        for end in range(min(first + longest, len(words)), first, -1):
            if tuple(part for word_key in keys[first:end] for part in word_key) in wanted:
                last = words[end - 1].end
                pieces += [
                    (text.text[done : word.start], False),
                    (text.text[word.start : last], True),
                ]
                done = last
                break
    return [*pieces, (text.text[done:], False)]

"""Showing where a text holds the tags that it was given."""

from picturable.systems.base import Tag
from picturable.text.analysis import Analysis
from picturable.text.keys import key


def marked(tags: list[Tag], text: Analysis) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the tags, in any of its forms."""
    words = text.words()
    keys = [key(text.spelling(word)).split() for word in words]
    wanted = {tuple(key(tag.text).split()) for tag in tags}
    longest = max(map(len, wanted), default=0)
    pieces, done = [], 0
    for first, word in enumerate(words):
        for end in range(min(first + longest, len(words)), first, -1) if word.start >= done else ():
            if tuple(part for each in keys[first:end] for part in each) in wanted:
                last = words[end - 1].end
                pieces += [
                    (text.text[done : word.start], False),
                    (text.text[word.start : last], True),
                ]
                done = last
                break
    return [*pieces, (text.text[done:], False)]

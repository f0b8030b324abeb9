"""Grading an answer to a picture whose good tags are known."""

from collections.abc import Iterable, Sequence

from picturable.text.keys import Key

MATCHES_TO_PASS = 2
TAGS_GRADED = 5
MAX_TAGS_PER_TAG_GRADED = 3


def tags_pass(tags: Sequence[str], known_tags: Iterable[str], key: Key, min_tags: int = 0) -> bool:
    """Only the first tags count, so that giving more of them buys no better chance."""
    graded = max(min_tags, TAGS_GRADED)
    is_flood = len(tags) > MAX_TAGS_PER_TAG_GRADED * graded
    return not is_flood and _match(tags[:graded], known_tags, key)


def marks_pass(
    right: Sequence[str], wrong: Sequence[str], known_tags: Sequence[str], key: Key
) -> bool:
    """A judge must also mark half of the other tags wrong, or marking all right would pass."""
    known = key.distinct(known_tags)
    taken, refused = (sum(key(tag) not in known for tag in tags) for tags in (right, wrong))
    return _match(right, known_tags, key) and taken <= refused


def _match(tags: Iterable[str], known_tags: Iterable[str], key: Key) -> bool:
    known = key.distinct(known_tags).keys()
    return len(known & set(map(key, tags))) >= min(MATCHES_TO_PASS, len(known))

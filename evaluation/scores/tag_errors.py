"""Which gold tags a tagger misses, and which wrong tags it gives."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypedDict

from corpus.models import Item
from picturable.measures.votes import Tally
from picturable.text.keys import Key

TAGS_JUDGED = 10
MAX_TAGS_SHOWN = 15
PARTS_OF_SPEECH = {"NOUN": "nouns", "PROPN": "names", "VERB": "verbs", "ADJ": "adjectives"}


class PartOfSpeechRow(NamedTuple):
    name: str
    gold: int
    given: int
    precision: float | None
    recall: float | None


class TagErrors(TypedDict):
    """A tagger's errors, counted among the first ten tags of each picture."""

    by_part_of_speech: list[PartOfSpeechRow]
    missed: list[tuple[str, int]]
    wrong: list[tuple[str, int]]


def find_tag_errors(
    items: Iterable[Item], tallies: Mapping[int, Tally], answers: Mapping[int, Sequence[str]]
) -> TagErrors:
    spellings: dict[str, str] = {}
    missed, wrong = Counter[str](), Counter[str]()
    gold_parts, given_parts, hit_parts = Counter[str](), Counter[str](), Counter[str]()
    for item in items:
        gold, key = tallies[item.pk].spellings, tallies[item.pk].key
        given = key.distinct(answers.get(item.pk, ()), TAGS_JUDGED)
        spellings.update(given | gold)
        missed.update(tag for tag in gold if tag not in given)
        wrong.update(tag for tag in given if tag not in gold)
        part_of = _parts_of_speech(item, key)
        gold_parts.update(_category(tag, part_of) for tag in gold)
        given_parts.update(_category(tag, part_of) for tag in given)
        hit_parts.update(_category(tag, part_of) for tag in gold if tag in given)
    return TagErrors(
        by_part_of_speech=[
            PartOfSpeechRow(
                name,
                gold_parts[name],
                given_parts[name],
                precision=_percent(hit_parts[name], given_parts[name]),
                recall=_percent(hit_parts[name], gold_parts[name]),
            )
            for name, _ in (gold_parts + given_parts).most_common()
        ],
        missed=[(spellings[tag], count) for tag, count in missed.most_common(MAX_TAGS_SHOWN)],
        wrong=[(spellings[tag], count) for tag, count in wrong.most_common(MAX_TAGS_SHOWN)],
    )


def _parts_of_speech(item: Item, key: Key) -> dict[str, str]:
    """Returns the commonest part of speech of each key in the item's title and text."""
    seen = Counter(
        (key(text.spelling(token)), token.pos)
        for text in (item.analysis.title, item.analysis.text)
        for token in text.tokens
    )
    return dict(pair for pair, _ in reversed(seen.most_common()))


def _category(tag_key: str, part_of: Mapping[str, str]) -> str:
    if tag_key in part_of:
        return PARTS_OF_SPEECH.get(part_of[tag_key], "other words")
    # The key of a hyphenated word has spaces too, and such a word may be part of a phrase.
    words = {word for token_key in part_of for word in token_key.split()}
    return "phrases" if " " in tag_key and words.issuperset(tag_key.split()) else "not in the text"


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None

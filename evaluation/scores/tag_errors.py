"""Which gold tags a tagger misses, and which wrong tags it gives."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypedDict

from corpus.models import Item
from picturable.measures.matching import Guesses, Match
from picturable.measures.votes import Tally
from picturable.text.keys import Key

TAGS_JUDGED = 10
MAX_TAGS_SHOWN = 15
PARTS_OF_SPEECH = {"NOUN": "nouns", "PROPN": "names", "VERB": "verbs", "ADJ": "adjectives"}


class PartOfSpeechRow(NamedTuple):
    name: str
    gold: float
    given: float
    precision: float | None
    recall: float | None


class TagErrors(TypedDict):
    """A tagger's errors, among the first ten tags of each picture, as means over its seeds."""

    by_part_of_speech: list[PartOfSpeechRow]
    missed: list[tuple[str, float]]
    wrong: list[tuple[str, float]]


class Answered(NamedTuple):
    item: Item
    gold: Tally
    seeds: Sequence[Sequence[str]]
    """The tags that each of a row's seeds gave."""


def find_tag_errors(items: Iterable[Answered], seed_count: int, match: Match) -> TagErrors:
    spellings: dict[str, str] = {}
    missed, wrong = Counter[str](), Counter[str]()
    gold_parts, given_parts = Counter[str](), Counter[str]()
    # A guess may be paired with a gold tag of another part of speech, so each side has its credit.
    gold_credit, given_credit = defaultdict[str, float](float), defaultdict[str, float](float)
    for item, gold, seeds in items:
        part_of = _parts_of_speech(item, gold.key)
        for tags in seeds:
            guesses = Guesses(gold, tags, match, TAGS_JUDGED)
            hits = guesses.hits(TAGS_JUDGED)
            spellings.update(guesses.spellings | gold.spellings)
            missed.update(tag for tag in gold.counts if tag not in hits)
            wrong.update(key for key, is_hit in guesses.marked().items() if not is_hit)
            gold_parts.update(_category(tag, part_of) for tag in gold.counts)
            given_parts.update(_category(key, part_of) for key in guesses.keys)
            for tag, hit in hits.items():
                gold_credit[_category(tag, part_of)] += hit.credit
                given_credit[_category(hit.guess, part_of)] += hit.credit

    def commonest(counts: Counter[str]) -> list[tuple[str, float]]:
        return [(spellings[key], n / seed_count) for key, n in counts.most_common(MAX_TAGS_SHOWN)]

    return TagErrors(
        by_part_of_speech=[
            PartOfSpeechRow(
                name,
                gold_parts[name] / seed_count,
                given_parts[name] / seed_count,
                precision=_percent(given_credit[name], given_parts[name]),
                recall=_percent(gold_credit[name], gold_parts[name]),
            )
            for name, _ in (gold_parts + given_parts).most_common()
        ],
        missed=commonest(missed),
        wrong=commonest(wrong),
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


def _percent(part: float, whole: int) -> float | None:
    return 100 * part / whole if whole else None

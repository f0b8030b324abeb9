"""What freezing does to the votes: it merges synonyms, and drops function words and rare tags."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from corpus.golds.contents import Entry, voter_with
from corpus.golds.versions import marked_votes
from corpus.models import Item
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.formats.tag_files.answer import Pick
from picturable.measures.matching import FUNCTION_WORD_FREQUENCY
from picturable.text.indexes.frequencies import word_frequency
from picturable.text.keys import Key
from picturable.text.languages import UNSPACED_LANGUAGES

MAX_VOTES, MAX_SYNONYMS_LENGTH = 100, 100_000
ITEMS_PER_QUERY = 200
# An item's analysis is slow to load, and is needed only if one of its tags is this common.
COMMON_WORD_FREQUENCY = 0.00002

Answers = list[list[Pick]]


@dataclass(frozen=True)
class VoteRules:
    min_votes: int = 1
    synonyms: str = ""
    """A group of tags on each line, with commas between."""

    def __post_init__(self) -> None:
        if not 1 <= self.min_votes <= MAX_VOTES:
            raise Refusal(f"Ask for 1 to {MAX_VOTES} votes.", field="min_votes")
        if len(self.synonyms) > MAX_SYNONYMS_LENGTH:
            raise Refusal(
                f"The synonyms have over {MAX_SYNONYMS_LENGTH:,} characters.", field="synonyms"
            )
        for group in self.groups:
            if len(group) < 2:
                raise Refusal(
                    f"“{group[0][:80]}” has no synonym. Write a group on one line, with commas "
                    "between its tags.",
                    field="synonyms",
                )

    @classmethod
    def of(cls, protocol: Mapping[str, Any]) -> Self:
        return cls(protocol.get("min_votes", 1), protocol.get("synonyms", ""))

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        lines = (re.split(r"[,;\t，、،]", line) for line in self.synonyms.splitlines())
        groups = (tuple(filter(None, (tag.strip(' "') for tag in line))) for line in lines)
        return list(dict.fromkeys(filter(None, groups)))

    @property
    def protocol(self) -> dict[str, Any]:
        return {
            "min_votes": self.min_votes,
            "synonyms": "\n".join(map(", ".join, self.groups)),
            "synonym_groups": len(self.groups),
        }


def tidied(entries: Iterable[Entry], rules: VoteRules) -> Iterator[Entry]:
    """Yields the entries that still have a tag. A voter whose tags change keeps them as `raw`."""
    synonyms: dict[Key, _Synonyms] = {}
    for batch in batched(entries, ITEMS_PER_QUERY):
        items = Item.objects.only("language").in_bulk([entry.item for entry in batch])
        doubtful = [entry.item for entry in batch if _has_common_word(entry, items[entry.item])]
        analysed = Item.objects.exclude(analysis=None).select_related("analysis").in_bulk(doubtful)
        for entry in batch:
            key = items[entry.item].key
            answers = _answers_in(entry)
            if item := analysed.get(entry.item):
                answers = _without_function_words(answers, item)
            if key not in synonyms:
                synonyms[key] = _Synonyms(rules.groups, key)
            answers = _with_enough_votes(synonyms[key].merged(answers), key, rules.min_votes)
            if any(answers):
                yield _entry_with(entry, answers)


class _Synonyms:
    def __init__(self, groups: Sequence[Sequence[str]], key: Key) -> None:
        self._key, self._groups = key, [list(key.distinct(group)) for group in groups]
        self._groups_of = defaultdict(list)
        for number, group in enumerate(self._groups):
            for tag in group:
                self._groups_of[tag].append(number)

    def merged(self, answers: Answers) -> Answers:
        """A group's tags become the first of them that the item has.

        No tag is replaced by one that nobody gave for the item, which its text may lack.
        """
        key = self._key
        given = {key(pick.text): pick for picks in reversed(answers) for pick in picks}
        target = {tag: tag for tag in given}
        for number in sorted({n for tag in given for n in self._groups_of.get(tag, ())}):
            present = [tag for tag in self._groups[number] if tag in target.values()]
            target = {tag: present[0] if now in present else now for tag, now in target.items()}
        if all(tag == now for tag, now in target.items()):
            return answers
        merged = []
        for picks in answers:
            firsts: dict[str, Pick] = {}
            for pick in picks:
                tag = target[key(pick.text)]
                kept = pick if tag == key(pick.text) else given[tag]._replace(mark=pick.mark)
                firsts.setdefault(tag, kept)
            merged.append(list(firsts.values()))
        return merged


def _answers_in(entry: Entry) -> Answers:
    marked = zip(marked_votes(entry.votes, entry.voters), entry.voters or (), strict=True)
    return [
        [
            Pick(pick.text, *span, pick.mark)
            for pick, span in zip(picks, voter["spans"], strict=True)
        ]
        for picks, voter in marked
    ]


def _has_common_word(entry: Entry, item: Item) -> bool:
    def is_common(tag: str) -> bool:
        words = tag.lower().split()
        return all(word_frequency(word, item.language) > COMMON_WORD_FREQUENCY for word in words)

    return any(is_common(tag) for tags in entry.votes for tag in tags)


def _without_function_words(answers: Answers, item: Item) -> Answers:
    """A word of the text goes by its part of speech there, and an own word by its frequency."""
    text = item.analysis.text
    others = set(text.words()) - set(text.function_words())

    def is_tag(pick: Pick) -> bool:
        if pick.start is not None and pick.end is not None:
            return any(pick.start < end and start < pick.end for start, end in others)
        is_acronym = len(pick.text) > 1 and pick.text.isupper()
        frequencies = (word_frequency(word, item.language) for word in pick.text.lower().split())
        is_rare = any(frequency < FUNCTION_WORD_FREQUENCY for frequency in frequencies)
        return is_acronym or is_rare or item.language in UNSPACED_LANGUAGES

    return [list(filter(is_tag, picks)) for picks in answers]


def _with_enough_votes(answers: Answers, key: Key, min_votes: int) -> Answers:
    if min_votes == 1:
        return answers
    votes = Counter(tag for picks in answers for tag in key.distinct(pick.text for pick in picks))
    return [[pick for pick in picks if votes[key(pick.text)] >= min_votes] for picks in answers]


def _entry_with(entry: Entry, answers: Answers) -> Entry:
    votes, voters = [[pick.text for pick in picks] for picks in answers], []
    for given, picks, tags, raw in zip(
        entry.voters or (), answers, votes, entry.raw_votes, strict=True
    ):
        spans = [(pick.start, pick.end) for pick in picks]
        voters.append(voter := voter_with(given["id"], spans, [pick.mark for pick in picks]))
        if tags != raw:
            voter["raw"] = list(raw)
    return Entry(entry.item, votes, voters)

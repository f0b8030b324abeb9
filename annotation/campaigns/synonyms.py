"""Suggesting tags that different people gave for one picture, and that may mean the same."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import combinations, islice
from typing import NamedTuple

from annotation.models import Campaign
from annotation.statistics.answers import ScoredAnswer, by_task, load_answers
from knowledge.stored import open_knowledge
from picturable.errors import NoModel, Refusal
from picturable.text import embeddings
from picturable.text.indexes.vocabulary import Terms
from picturable.text.languages import ENGLISH

MAX_ITEMS_READ, MAX_PAIRS_PER_ITEM, MAX_SUGGESTIONS = 500, 1000, 60
MIN_COSINE, MIN_SPELLING_RATIO = 0.68, 0.87


class Reason(StrEnum):
    """The surest comes first."""

    TERM = "one term of the vocabulary"
    SPELLING = "spelt alike"
    MEANING = "alike in meaning"
    PART = "one is part of the other"


class Suggestion(NamedTuple):
    kept: str
    merged: str
    pictures: int
    reason: Reason

    @property
    def line(self) -> str:
        return f"{self.kept}, {self.merged}"


class _Pair(NamedTuple):
    language: str
    one: str
    other: str


def suggestions_for(campaign: Campaign) -> list[Suggestion]:
    """Reads the campaign's first pictures. Meanings are compared only in English."""
    tasks = campaign.assignments.counted().order_by("task_id").values_list("task", flat=True)
    answers = load_answers(campaign, tasks.distinct()[:MAX_ITEMS_READ])
    spellings, votes, pictures = dict[str, str](), Counter[str](), Counter[_Pair]()
    for of_item in by_task(answer for answer in answers if answer.counts).values():
        for answer in of_item:
            given = answer.key.distinct(tag for tag in answer.tags if "," not in tag)
            for tag, spelling in given.items():
                spellings.setdefault(tag, spelling)
            votes.update(given.keys())
        pictures.update(
            pair for pair in _pairs_in(of_item) if {pair.one, pair.other} <= spellings.keys()
        )
    cosines, suggestions = _cosines(list(pictures)), []
    terms = {language: _terms_of(campaign, language) for language in {p.language for p in pictures}}
    for pair, count in pictures.items():
        if reason := _reason(pair, cosines, terms[pair.language], spellings):
            # A phrase says more than its part. Otherwise the more common tag is kept.
            weight = {tag: 0 if reason is Reason.PART else votes[tag] for tag in pair[1:]}
            kept, merged = sorted(weight, key=lambda tag: (-weight[tag], -len(tag)))
            suggestions.append(Suggestion(spellings[kept], spellings[merged], count, reason))
    suggestions.sort(
        key=lambda found: (-found.pictures, list(Reason).index(found.reason), found.line)
    )
    return suggestions[:MAX_SUGGESTIONS]


def _pairs_in(answers: Sequence[ScoredAnswer]) -> Iterator[_Pair]:
    """Someone who gave both tags took them to differ."""
    tags = sorted(set().union(*(answer.keys for answer in answers)))
    for one, other in islice(combinations(tags, 2), MAX_PAIRS_PER_ITEM):
        if not any({one, other} <= answer.keys for answer in answers):
            yield _Pair(answers[0].language, one, other)


def _terms_of(campaign: Campaign, language: str) -> Terms | None:
    with suppress(Refusal):
        if campaign.vocabulary:
            terms: Terms = open_knowledge(campaign.vocabulary).for_texts_in(language)
            return terms
    return None


def _cosines(pairs: Sequence[_Pair]) -> dict[_Pair, float]:
    """Without the model, the other reasons still hold."""
    english = [pair for pair in pairs if pair.language == ENGLISH]
    tags = list({tag for pair in english for tag in pair[1:]})
    try:
        vectors = dict(zip(tags, embeddings.vectors_of(tags), strict=True)) if tags else {}
    except NoModel:
        return {}
    return {pair: float(vectors[pair.one] @ vectors[pair.other]) for pair in english}


def _reason(
    pair: _Pair, cosines: Mapping[_Pair, float], terms: Terms | None, spellings: Mapping[str, str]
) -> Reason | None:
    _, one, other = pair
    labels = [terms.label_for(spellings[tag]) if terms else None for tag in (one, other)]
    if labels[0] and labels[0] == labels[1]:
        return Reason.TERM
    if f" {one} " in f" {other} " or f" {other} " in f" {one} ":
        return Reason.PART
    spelling = SequenceMatcher(None, one, other)
    if spelling.quick_ratio() >= MIN_SPELLING_RATIO and spelling.ratio() >= MIN_SPELLING_RATIO:
        return Reason.SPELLING
    # The model takes any two names of one kind, such as two months, to be alike.
    are_names = spellings[one][0].isupper() and spellings[other][0].isupper()
    return Reason.MEANING if cosines.get(pair, 0) >= MIN_COSINE and not are_names else None

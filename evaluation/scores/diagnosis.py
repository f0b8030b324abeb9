"""Where a run does well and badly."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from corpus.models import Item
from evaluation.models import Score
from evaluation.scores import summaries as scoring
from evaluation.scores.scope import Basis
from picturable.measures import counts as measures
from picturable.measures.counts import Fraction
from picturable.text.keys import distinct, key
from tagging.models import Run

TOP = 10
TAGS_SHOWN = 15
LENGTH_GROUPS = 4
PARTS_OF_SPEECH = {"NOUN": "nouns", "PROPN": "names", "VERB": "verbs", "ADJ": "adjectives"}


class Part(NamedTuple):
    name: str
    gold: int
    given: int
    precision: float | None
    recall: float | None


class Diagnosis(TypedDict):
    """Tags are counted among each picture's first ten."""

    by_length: list[tuple[str, int, float]]
    """For each quarter of the texts: its range of words, its items and its headline score."""
    by_part_of_speech: list[Part]
    missed: list[tuple[str, int]]
    wrong: list[tuple[str, int]]


def diagnosis_of(basis: Basis, score: Score, run: Run) -> Diagnosis:
    if score.diagnosis is None:
        score.diagnosis = _diagnosed(basis, score, run)
        score.save(update_fields=["diagnosis"])
    found: Diagnosis = score.diagnosis
    return found


def item_scores(basis: Basis, run: Run, measure: str) -> dict[int, float]:
    """Each item's own percentage, for those that the measure applies to."""
    counts = scoring.score_of(basis, run).counts
    fraction = measures.fractions(counts["items"]).get(measure)
    if fraction is None:
        return {}
    each = zip(counts["ids"], (100 * fraction.each).tolist(), fraction.denominators, strict=True)
    return {item: score for item, score, applies in each if applies}


def _diagnosed(basis: Basis, score: Score, run: Run) -> Diagnosis:
    answers = basis.tags_of(run) if basis.gold else {}
    lengths: dict[int, int] = {}
    spellings: dict[str, str] = {}
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    parts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for item in basis.items.exclude(analysis=None).select_related("analysis").iterator():
        lengths[item.pk] = len(item.text.split())
        if basis.gold:
            gold, given = basis.tallies[item.pk].spellings, distinct(answers.get(item.pk, ()), TOP)
            spellings.update(given | gold)
            tags["missed"].update(each for each in gold if each not in given)
            tags["wrong"].update(each for each in given if each not in gold)
            part_of = _parts_of_speech(item)
            for kind, keys in (("gold", gold), ("given", given), ("hits", gold.keys() & given)):
                parts[kind].update(_part(each, part_of) for each in keys)

    def commonest(kind: str) -> list[tuple[str, int]]:
        return [(spellings[each], count) for each, count in tags[kind].most_common(TAGS_SHOWN)]

    headline = measures.fractions(score.counts["items"])[basis.headline]
    return Diagnosis(
        by_length=_by_length(headline, [lengths.get(item, 0) for item in score.counts["ids"]]),
        by_part_of_speech=[
            Part(
                name,
                parts["gold"][name],
                parts["given"][name],
                _percent(parts["hits"][name], parts["given"][name]),
                _percent(parts["hits"][name], parts["gold"][name]),
            )
            for name, _ in (parts["gold"] + parts["given"]).most_common()
        ],
        missed=commonest("missed"),
        wrong=commonest("wrong"),
    )


def _parts_of_speech(item: Item) -> dict[str, str]:
    """Each key's commonest one in the item's title and text."""
    seen = Counter(
        (key(text.spelling(token)), token.pos)
        for text in (item.analysis.title, item.analysis.text)
        for token in text.tokens
    )
    return dict(pair for pair, _ in reversed(seen.most_common()))


def _part(tag_key: str, part_of: Mapping[str, str]) -> str:
    if any(word not in part_of for word in tag_key.split()) and tag_key not in part_of:
        return "not in the text"
    return "phrases" if " " in tag_key else PARTS_OF_SPEECH.get(part_of[tag_key], "other words")


def _by_length(headline: Fraction, lengths: Sequence[int]) -> list[tuple[str, int, float]]:
    words = np.array(lengths)
    limits = np.quantile(words, np.arange(1, LENGTH_GROUPS) / LENGTH_GROUPS)
    group_of = np.searchsorted(limits, words)
    groups = []
    for group in np.unique(group_of):
        chosen = group_of == group
        part = Fraction(headline.numerators[chosen], headline.denominators[chosen])
        span = f"{words[chosen].min():,}–{words[chosen].max():,}"
        groups.append((span, int(chosen.sum()), part.score))
    return groups


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None

"""Items beside what the rows of a leaderboard answered for them, with the hits marked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from corpus.golds.versions import usable_golds
from corpus.models import Gold, Item
from evaluation.scores.scopes import ALL_ITEMS, ScoreScope
from evaluation.scores.scopes.tagging import TaggingScope
from evaluation.scores.series import Series, in_series
from evaluation.scores.tag_errors import TAGS_JUDGED
from picturable.measures.matching import Guesses, Match
from picturable.measures.votes import Tally
from picturable.systems.catalogue import BASELINES
from tagging.models import Illustration, Output, Run
from tagging.predict.pictures import first_choices
from tagging.runs.rows import newest_of_rows

EXAMPLE_COUNT = 3


class SeedAnswer(NamedTuple):
    run: Run
    tags: Sequence[tuple[str, bool]] = ()
    """Each tag with whether it is a hit."""
    pictures: Sequence[Item] = ()
    rank: int | None = None


class Answer(NamedTuple):
    """A row's answer for one item. The score is the mean of its seeds' scores."""

    seeds: list[SeedAnswer]
    score: float | None = None

    @property
    def run(self) -> Run:
        return self.seeds[0].run

    @property
    def is_baseline(self) -> bool:
        return not self.run.is_upload and self.run.system in {one.name for one in BASELINES}

    @property
    def hits(self) -> float:
        return fmean(sum(is_hit for _, is_hit in seed.tags) for seed in self.seeds)


class Card(NamedTuple):
    item: Item
    gold: Tally | None
    answers: list[Answer]


def examples(scope: ScoreScope, rows: Sequence[Series]) -> list[Card]:
    """Returns the first items, so that no system is flattered by the choice.

    Semantic hits would need a model, which a page does not load, so exact ones are marked.
    """
    if scope.scoring.match is Match.SEMANTIC:
        scope = replace(scope, scoring=replace(scope.scoring, match=Match.EXACT))
    first = scope.items.values_list("pk", flat=True)[:EXAMPLE_COUNT]
    return cards(scope, rows, [[item, *[None] * len(rows)] for item in first])


def cards(scope: ScoreScope, rows: Sequence[Series], scored: Sequence[Sequence[Any]]) -> list[Card]:
    """Each of `scored` is an item's id, followed by each row's score."""
    item_ids = [item for item, *_ in scored]
    items = Item.objects.select_related("picture").in_bulk(item_ids)
    wanted = {"run__in": [run for series in rows for run in series.runs], "item__in": item_ids}
    golds = scope.gold_tallies(item_ids)
    tags = {
        (output.run_id, output.item_id): output.tags for output in Output.objects.filter(**wanted)
    }
    illustrations = list(Illustration.objects.filter(**wanted))
    chosen = {
        (illustration.run_id, illustration.item_id): (pictures, illustration.rank)
        for illustration, pictures in first_choices(illustrations)
    }

    def seed_answer(run: Run, item: int) -> SeedAnswer:
        given = _marked(tags.get((run.pk, item), []), golds.get(item), scope.scoring.match)
        return SeedAnswer(run, given, *chosen.get((run.pk, item), ([], None)))

    return [
        Card(
            items[item],
            golds.get(item),
            [
                Answer([seed_answer(run, item) for run in series.runs], score)
                for series, score in zip(rows, scores, strict=True)
            ],
        )
        for item, *scores in scored
    ]


def answers_for(item: Item, *, with_gold: bool) -> list[tuple[str, list[Answer]]]:
    """Returns each tagger's answer, grouped by gold. The answers with the most hits come first."""
    tags = dict(item.outputs.values_list("run", "tags"))
    votes = dict(item.gold_entries.values_list("gold", "votes")) if with_gold else {}
    golds = sorted(usable_golds(item.dataset), key=lambda gold: gold.pk not in votes)
    groups: dict[str, dict[Series, Answer]] = {}
    for gold, series in _rows_for(item, golds) if tags else ():
        if series.first.pk not in tags or any(series in group for group in groups.values()):
            continue
        heading, tally = series.first.get_profile_display() or "uploads", None
        if gold and gold.pk in votes:
            heading, tally = f"Against {gold}, by exact matching", Tally(votes[gold.pk], item.key)
        seeds = [SeedAnswer(run, _marked(tags.get(run.pk, []), tally)) for run in series.runs]
        groups.setdefault(heading, {})[series] = Answer(seeds)
    return [
        (heading, sorted(group.values(), key=lambda answer: -answer.hits))
        for heading, group in groups.items()
    ]


def _rows_for(item: Item, golds: Sequence[Gold]) -> Iterator[tuple[Gold | None, Series]]:
    """Yields the rows of the item's split, on the leaderboard of each profile's first gold."""
    split, profiles = item.split or ALL_ITEMS, set[str]()
    for gold in golds:
        if gold.profile not in profiles:
            profiles.add(gold.profile)
            for series in TaggingScope(item.dataset, gold, split, [split]).newest_series():
                yield gold, series
    # A run whose profile has no gold is on no leaderboard. An upload's blank profile fits any gold.
    runs = Run.objects.finished().filter(outputs__item=item)
    unranked = runs.exclude(profile__in=[*profiles, ""]) if golds else runs
    shown = [run for run in newest_of_rows(unranked) if not run.learnt_withdrawn_answers]
    yield from ((None, series) for series in in_series(unranked) if series.first in shown)


def _marked(
    tags: Sequence[str], gold: Tally | None, match: Match = Match.EXACT
) -> list[tuple[str, bool]]:
    if gold is None:
        return [(tag, False) for tag in tags[:TAGS_JUDGED]]
    guesses = Guesses(gold, tags, match, TAGS_JUDGED)
    return [(guesses.spellings[key], is_hit) for key, is_hit in guesses.marked().items()]

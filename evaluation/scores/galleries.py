"""Items beside what runs answered for them, with the hits marked."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from corpus.models import Item
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.tag_errors import TAGS_JUDGED
from picturable.measures.matching import Guesses, Match
from picturable.measures.votes import Tally
from tagging.models import Illustration, Output, Run
from tagging.predict.pictures import first_choices


class Answer(NamedTuple):
    run: Run
    score: float | None
    tags: Sequence[tuple[str, bool]] = ()
    """Each tag with whether it is in the gold."""
    pictures: Sequence[Item] = ()
    rank: int | None = None


class Card(NamedTuple):
    item: Item
    gold: Tally | None
    answers: list[Answer]


def marked(
    tags: Sequence[str], gold: Tally | None, match: Match = Match.EXACT
) -> list[tuple[str, bool]]:
    if gold is None:
        return [(tag, False) for tag in tags[:TAGS_JUDGED]]
    hits = {hit.guess for hit in Guesses(gold, tags, match, TAGS_JUDGED).hits(None).values()}
    return [(tag, key in hits) for key, tag in gold.key.distinct(tags, TAGS_JUDGED).items()]


def cards(scope: ScoreScope, runs: Sequence[Run], scored: Sequence[Sequence[Any]]) -> list[Card]:
    """Each of `scored` is an item's id, followed by each run's score."""
    item_ids = [item for item, *_ in scored]
    items = Item.objects.select_related("picture").in_bulk(item_ids)
    wanted = {"run__in": runs, "item__in": item_ids}
    golds = scope.gold_tallies(item_ids)
    tags = {
        (output.run_id, output.item_id): output.tags for output in Output.objects.filter(**wanted)
    }
    illustrations = list(Illustration.objects.filter(**wanted))
    chosen = {
        (illustration.run_id, illustration.item_id): (pictures, illustration.rank)
        for illustration, pictures in first_choices(illustrations)
    }

    def answer(run: Run, item: int, score: float | None) -> Answer:
        given = marked(tags.get((run.pk, item), []), golds.get(item), scope.scoring.match)
        return Answer(run, score, given, *chosen.get((run.pk, item), ([], None)))

    return [
        Card(
            items[item],
            golds.get(item),
            [answer(run, item, score) for run, score in zip(runs, scores, strict=True)],
        )
        for item, *scores in scored
    ]


def answers_for(item: Item, *, with_gold: bool) -> list[tuple[str, list[Answer]]]:
    """Returns every tagger's newest answer, grouped by the newest gold that its run fits.

    Within a group, the answers with the most hits come first.
    """
    entries = item.gold_entries.select_related("gold").order_by("gold_id") if with_gold else []
    # An upload has a blank profile, and fits any gold.
    gold_for = {profile: entry for entry in entries for profile in (entry.gold.profile, "")}
    outputs = item.outputs.exclude(run__finished_at=None).select_related("run").order_by("run_id")
    groups: dict[str, list[Answer]] = {}
    newest = {(output.run.label, output.run.profile): output for output in outputs}
    for output in newest.values():
        entry = gold_for.get(output.run.profile)
        heading = (
            f"Against {entry.gold}" if entry else output.run.get_profile_display() or "uploads"
        )
        tags = marked(output.tags, Tally(entry.votes, item.key) if entry else None)
        groups.setdefault(heading, []).append(Answer(output.run, None, tags))
    return [
        (heading, sorted(answers, key=lambda answer: -sum(is_hit for _, is_hit in answer.tags)))
        for heading, answers in groups.items()
    ]

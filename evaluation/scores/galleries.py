"""Items beside what runs answered for them, with the hits marked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpus.models import Item
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.tag_errors import TOP
from picturable.measures.votes import Tally
from picturable.text.keys import distinct
from tagging.models import Illustration, Output, Run
from tagging.predict.pictures import first_choices


class Answer(NamedTuple):
    run: Run
    score: float | None
    tags: Sequence[tuple[str, bool]] = ()
    """Each with whether it is in the gold."""
    pictures: Sequence[Item] = ()
    rank: int | None = None


class Card(NamedTuple):
    item: Item
    gold: Tally | None
    answers: list[Answer]


def marked(tags: Sequence[str], gold: Tally | None) -> list[tuple[str, bool]]:
    return [(tag, bool(gold and key in gold.counts)) for key, tag in distinct(tags, TOP).items()]


def cards(
    scope: ScoreScope, item_ids: Sequence[int], scores: Sequence[tuple[Run, Mapping[int, float]]]
) -> list[Card]:
    items = Item.objects.select_related("picture").in_bulk(item_ids)
    wanted = {"run__in": [run for run, _ in scores], "item__in": item_ids}
    golds = scope.gold_tallies(item_ids)
    tags = {(each.run_id, each.item_id): each.tags for each in Output.objects.filter(**wanted)}
    chosen = {
        (each.run_id, each.item_id): (pictures, each.rank)
        for each, pictures in first_choices(list(Illustration.objects.filter(**wanted)))
    }

    def answer(run: Run, item: int, score: float | None) -> Answer:
        given = marked(tags.get((run.pk, item), []), golds.get(item))
        return Answer(run, score, given, *chosen.get((run.pk, item), ([], None)))

    return [
        Card(items[item], golds.get(item), [answer(run, item, of.get(item)) for run, of in scores])
        for item in item_ids
    ]


def answers_for(item: Item, *, with_gold: bool) -> list[tuple[str, list[Answer]]]:
    """Every tagger's newest answer, under the newest gold that its run fits. Most hits first."""
    entries = item.gold_entries.select_related("gold").order_by("gold_id") if with_gold else []
    gold_for = {each: entry for entry in entries for each in (entry.gold.profile, "")}
    outputs = item.outputs.exclude(run__finished_at=None).select_related("run").order_by("run_id")
    groups: dict[str, list[Answer]] = {}
    for output in {(each.run.system, each.run.profile): each for each in outputs}.values():
        entry = gold_for.get(output.run.profile)
        heading = (
            f"Against {entry.gold}" if entry else output.run.get_profile_display() or "uploads"
        )
        tags = marked(output.tags, Tally(entry.votes) if entry else None)
        groups.setdefault(heading, []).append(Answer(output.run, None, tags))
    return [
        (heading, sorted(answers, key=lambda each: -sum(is_hit for _, is_hit in each.tags)))
        for heading, answers in groups.items()
    ]

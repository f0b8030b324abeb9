"""Makes a study of any size in PICTURABLE_HOME, for `page_scale`. Its tags are scripted.

python -m benchmarks.large_study SOURCE_DATASET NAME SIZE

The items repeat those of the source, with their analyses. Each gets five answers of five tags, from
a crowd in which everyone tags fifty pictures. Then the campaign is frozen, and five systems run.
"""

import json
import random
import sys
import time
from datetime import timedelta
from itertools import cycle, islice

from django.core.management import call_command
from django.db import transaction
from django.db.models import F
from django.utils import timezone

import benchmarks.loaded  # noqa: F401
from annotation.models import Annotator, Assignment, Campaign, State, Tag, Task
from corpus.datasets import search
from corpus.models import Dataset, Item, ItemAnalysis, ItemWords
from picturable.batches import batched

PICTURES_PER_PERSON = 50
WORDS_PICKED_FROM = 25
SYSTEMS = ("random", "title", "lead", "tf", "tfidf")


def copy_items(source: Dataset, name: str, size: int) -> None:
    dataset = Dataset.objects.create(name=name)
    originals = enumerate(islice(cycle(source.items.values_list("pk", flat=True)), size))
    for batch in batched(originals, 500):
        items = [Item.objects.select_related("analysis").get(pk=pk) for _, pk in batch]
        analyses = [item.analysis for item in items]
        for (number, _), item in zip(batch, items, strict=True):
            item.pk, item.dataset = None, dataset
            item.external_id, item.position = str(number), number
        for analysis, item in zip(analyses, Item.objects.bulk_create(items), strict=True):
            analysis.item = item
        ItemAnalysis.objects.bulk_create(analyses)
        ItemWords.objects.bulk_create(map(search.entry_for, items))


@transaction.atomic
def answer(tasks: list[Task], rng: random.Random) -> None:
    campaign, tags = tasks[0].campaign, list[Tag]()
    for _ in range(campaign.annotators_per_item):
        label = f"model:script-{Annotator.objects.count()}"
        annotator = Annotator.objects.create(kind=Annotator.Kind.MODEL, label=label)
        assignments = Assignment.objects.bulk_create(
            Assignment(
                campaign=campaign,
                task=task,
                annotator=annotator,
                state=State.SUBMITTED,
                answered_at=timezone.now() - timedelta(days=rng.uniform(0, 14)),
                seconds=rng.uniform(20, 90),
            )
            for task in tasks
        )
        for assignment in assignments:
            words = assignment.task.offer.words[:WORDS_PICKED_FROM]
            picked = rng.sample(words, min(campaign.min_tags, len(words)))
            text = assignment.task.item.text
            tags += [
                Tag(assignment=assignment, rank=rank, text=text[start:end], start=start, end=end)
                for rank, (start, end, _) in enumerate(picked)
            ]
    Tag.objects.bulk_create(tags)
    Task.objects.filter(pk__in=[task.pk for task in tasks]).update(taken=F("seats"))


def timed(*arguments: str) -> None:
    started = time.perf_counter()
    call_command(*arguments, stdout=sys.stderr)
    print(json.dumps({" ".join(arguments): round(time.perf_counter() - started, 1)}), flush=True)


def main(source: str, name: str, size: int) -> None:
    copy_items(Dataset.named(source), name, size)
    timed("dataset", "statistics", name)
    timed("campaign", "create", name, "--dataset", name)
    tasks, rng = Campaign.named(name).tasks.all(), random.Random(0)
    for ids in batched(list(tasks.values_list("pk", flat=True)), PICTURES_PER_PERSON):
        answer(list(tasks.filter(pk__in=ids).select_related("item", "offer")), rng)
    timed("campaign", "freeze", name)
    timed("run", *SYSTEMS, "--dataset", name)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))

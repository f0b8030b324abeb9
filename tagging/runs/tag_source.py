"""The tags of runs, as a judging campaign asks for them."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from corpus.models import Dataset, Item
from corpus.tag_sources import RUNS, TagSource
from tagging.models import Output, Task
from tagging.runs.rows import newest_of_rows, suiting


def _choices(dataset: Dataset) -> dict[str, list[int]]:
    by_label = defaultdict(list)
    for run in newest_of_rows(dataset.runs.finished().filter(task=Task.TAGGING)):
        by_label[run.label].append(run)
    return {
        label: list(suiting(runs)[0].seeds.finished().values_list("pk", flat=True))
        for label, runs in sorted(by_label.items())
    }


def _tagged_by_all(items: QuerySet[Item], run_ids: Sequence[int]) -> QuerySet[Item]:
    for run in run_ids:
        items = items.filter(pk__in=Output.objects.filter(run=run).values("item"))
    return items


def _rankings(run_ids: Sequence[int], item_ids: Sequence[int]) -> dict[int, list[list[str]]]:
    outputs = Output.objects.filter(run__in=run_ids, item__in=item_ids)
    rankings = defaultdict(list)
    for item, tags in outputs.values_list("item", "tags"):
        rankings[item].append(tags)
    return rankings


RUN_TAGS = TagSource(RUNS, _choices, _tagged_by_all, _rankings)

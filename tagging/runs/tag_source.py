"""The tags of runs, as a judging campaign asks for them."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from corpus.models import Dataset, Item
from corpus.tag_sources import RUNS, TagSource
from tagging.models import Output, Run, Task


def _choices(dataset: Dataset) -> dict[str, list[int]]:
    runs = list(Run.objects.finished().filter(dataset=dataset, task=Task.TAGGING).order_by("pk"))
    newest = {run.label: run for run in runs}
    return {
        label: [run.pk for run in runs if run == last or (run.series and run.series == last.series)]
        for label, last in sorted(newest.items())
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

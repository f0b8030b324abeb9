"""The items on which taggers differ most, where people's tags tell them apart best."""

from collections import defaultdict
from itertools import combinations
from statistics import fmean

from corpus.models import Dataset
from corpus.orders import ItemOrder
from picturable.errors import Refusal
from tagging.models import Output, Task

TOP = 10


def most_disputed_first(dataset: Dataset) -> list[int]:
    """By the mean Jaccard overlap of the first ten tags, over the pairs of systems' newest runs.

    Only systems that tagged every item count, or items that fewer had tagged would seem to differ
    more, or less, for that reason alone.
    """
    items = list(dataset.items.values_list("pk", flat=True))
    runs = dataset.runs.exclude(finished_at=None).filter(task=Task.TAGGING).order_by("pk")
    outputs = Output.objects.filter(item__is_excluded=False)
    whole = {run.system: run for run in runs if outputs.filter(run=run).count() == len(items)}
    if len(whole) < 2:
        raise Refusal(
            f"Two systems must have tagged every item of {dataset} first. Run the baselines, or "
            "others with --folds."
        )
    tags = defaultdict(list)
    for item, keys in outputs.filter(run__in=whole.values()).values_list("item", "keys").iterator():
        tags[item].append(set(keys.strip("\n").splitlines()[:TOP]))

    def overlap(item: int) -> float:
        return fmean(
            len(a & b) / len(a | b) if a | b else 1 for a, b in combinations(tags[item], 2)
        )

    return sorted(items, key=overlap)


BY_DISAGREEMENT = ItemOrder("disagreement", "on which systems disagree most", most_disputed_first)

"""Orders items by how much taggers disagree, as people's tags best tell them apart there."""

from collections import defaultdict

from corpus.models import Dataset
from corpus.orders import ItemOrder
from picturable.errors import Refusal
from picturable.measures import agreement
from tagging.models import Output, Task

TAGS_COMPARED = 10


def most_disputed_first(dataset: Dataset) -> list[int]:
    """Returns the dataset's item ids, with the lowest overlap between systems first.

    The overlap is the mean Jaccard index of the first ten tags, over all pairs of the
    leaderboard's rows. Only systems that tagged every item count. Otherwise an item could seem
    more or less disputed merely because fewer systems tagged it.
    """
    items = list(dataset.items.values_list("pk", flat=True))
    runs = dataset.runs.finished().filter(task=Task.TAGGING).order_by("pk")
    outputs = Output.objects.filter(item__is_excluded=False)
    complete_runs = {
        run.label: run for run in runs if outputs.filter(run=run).count() == len(items)
    }
    if len(complete_runs) < 2:
        raise Refusal(
            f"Two systems must have tagged every item of {dataset} first. Run the baselines, or "
            "cross-validate others."
        )
    tags = defaultdict(list)
    for item, keys in (
        outputs.filter(run__in=complete_runs.values()).values_list("item", "keys").iterator()
    ):
        tags[item].append(frozenset(keys.strip("\n").splitlines()[:TAGS_COMPARED]))

    def overlap(item: int) -> float:
        return agreement.pairwise(tags[item]) or 0

    return sorted(items, key=overlap)


BY_DISAGREEMENT = ItemOrder("disagreement", "on which systems disagree most", most_disputed_first)

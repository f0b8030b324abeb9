"""Which items a run trains on, and which it then answers for."""

import random
from collections.abc import Iterable, Iterator
from typing import TypedDict

from django.db.models import QuerySet

from corpus.datasets.groups import groups_of
from corpus.models import Dataset, Item, Split
from picturable.errors import Refusal
from picturable.systems.catalogue import find_system
from tagging.models import Run
from tagging.runs.tasks import TASKS

FOLD_COUNT = 10


class RunPart(TypedDict):
    """The ids of the items that one model trains on, and of the items that it answers for."""

    train_on: list[int]
    tag: list[int]
    fold: int | None


def training_items(dataset: Dataset, run: Run | None = None) -> QuerySet[Item]:
    """Returns the items that a system trains on before it tags another dataset.

    These are the train split, or all items if that split has nothing for the run's system to learn
    from.
    """
    items = dataset.items.exclude(analysis=None)
    train = usable = items.filter(split=Split.TRAIN)
    # A study often pays for tags on its test split alone, so the train split may have no votes.
    if run and run.gold and find_system(run.system).needs_votes:
        usable = train.filter(gold_entries__gold=run.gold)
    return train if usable.exists() else items


def parts_of(run: Run) -> Iterator[RunPart]:
    """Yields the run's parts, without the items and folds that its split or limit leaves out."""
    parts = list(_all_parts(run))
    answered = {pk for part in parts for pk in part["tag"]}
    items = run.dataset.items.filter(split=run.split) if run.split else run.dataset.items
    wanted = set([pk for pk in items.values_list("pk", flat=True) if pk in answered][: run.limit])
    for part in parts:
        tag = [pk for pk in part["tag"] if pk in wanted]
        if tag or part["fold"] is None:
            yield part | {"tag": tag}


def _all_parts(run: Run) -> Iterator[RunPart]:
    items = run.dataset.items.exclude(analysis=None)
    ids = items.values_list("pk", flat=True)
    train_on, rest = ids.filter(split=Split.TRAIN), ids.exclude(split=Split.TRAIN)
    if run.training == Run.Training.NONE:
        answered = TASKS[run.task].answered_without_training(items)
        yield RunPart(train_on=[], tag=list(answered.values_list("pk", flat=True)), fold=None)
    elif run.training in Run.LEARNT_ELSEWHERE:
        if run.trained_on is None:
            raise Refusal("The dataset that this run learnt from has been deleted.")
        train_ids = training_items(run.trained_on, run).values_list("pk", flat=True)
        yield RunPart(train_on=list(train_ids), tag=list(ids), fold=None)
    elif run.training == Run.Training.SPLIT:
        yield RunPart(train_on=list(train_on), tag=list(rest), fold=None)
    else:
        # A run that records no version is from a release that made its folds by picture alone.
        group_of = groups_of(items) if run.version else dict(items.values_list("pk", "picture_id"))
        fold_of = folds_of(group_of.values(), run.parameters["seed"])
        for fold in sorted(set(fold_of.values())):
            yield RunPart(
                train_on=[pk for pk in ids if fold_of[group_of[pk]] != fold],
                tag=[pk for pk in ids if fold_of[group_of[pk]] == fold],
                fold=fold,
            )


def folds_of(groups: Iterable[str], seed: int) -> dict[str, int]:
    shuffled = sorted(set(groups))
    random.Random(seed).shuffle(shuffled)
    return {group: index % FOLD_COUNT for index, group in enumerate(shuffled)}

"""Which items a run trains on, and which it then answers for."""

import random
from collections.abc import Iterable, Iterator
from typing import TypedDict

from corpus.datasets.groups import groups_of
from corpus.models import Split
from tagging.models import Run
from tagging.runs.tasks import TASKS

FOLD_COUNT = 10


class RunPart(TypedDict):
    """The ids of the items that one model trains on, and of the items that it answers for."""

    train_on: list[int]
    tag: list[int]
    fold: int | None


def items_of_model(run: Run) -> list[int]:
    """Returns the ids of the items that the run's `TrainedModel` learns from."""
    items = run.items.exclude(analysis=None)
    if run.training == Run.Training.SPLIT:
        items = items.filter(split=Split.TRAIN)
    return list(items.values_list("pk", flat=True))


def parts_of(run: Run) -> Iterator[RunPart]:
    """Yields the run's parts, without the items and folds that its split or limit leaves out."""
    parts = list(_all_parts(run))
    answered = {pk for part in parts for pk in part["tag"]}
    items = run.items.filter(split=run.split) if run.split else run.items
    wanted = set([pk for pk in items.values_list("pk", flat=True) if pk in answered][: run.limit])
    for part in parts:
        tag = [pk for pk in part["tag"] if pk in wanted]
        if tag or part["fold"] is None:
            yield part | {"tag": tag}


def _all_parts(run: Run) -> Iterator[RunPart]:
    items = run.items.exclude(analysis=None)
    ids = items.values_list("pk", flat=True)
    train_on, rest = ids.filter(split=Split.TRAIN), ids.exclude(split=Split.TRAIN)
    if run.training == Run.Training.NONE:
        answered = TASKS[run.task].answered_without_training(items)
        yield RunPart(train_on=[], tag=list(answered.values_list("pk", flat=True)), fold=None)
    elif run.training in Run.LEARNT_ELSEWHERE:
        yield RunPart(train_on=[], tag=list(ids), fold=None)
    elif run.training == Run.Training.SPLIT:
        yield RunPart(train_on=list(train_on), tag=list(rest), fold=None)
    else:
        group_of = groups_of(items)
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

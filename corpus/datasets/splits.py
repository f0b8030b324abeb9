"""Splitting a dataset at random into train, dev and test."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from corpus.datasets import surveys
from corpus.datasets.groups import groups_of
from corpus.models import Dataset, Item, Split
from jobs import lifecycle, usage
from jobs.execution import stop_if_ended
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Conflict, Refusal


def make_splits(
    dataset: Dataset, shares: Sequence[float], seed: int, job: Job | None = None
) -> dict[str, int]:
    """Replaces the splits, and returns the size of each. `job` is the job that does this, if any.

    `shares` are the proportions of train, dev and test. The items of a group stay in one split.
    """
    _check_shares(shares)
    _check_ready(dataset, job)
    # Finding the groups reads every text, which is too slow to do under the lock.
    state = dataset.state
    included = _draw(dataset, shares, seed)
    excluded = _draw_excluded(dataset, included, shares, seed)
    if job:
        stop_if_ended(job)
    with transaction.atomic():
        dataset.lock()
        _check_ready(dataset, job)
        if dataset.state == state:
            _save(included)
            _save(excluded)
            dataset.revision = dataset.split_revision = dataset.revision + 1
            dataset.save(update_fields=["revision", "split_revision"])
            sizes = {split: len(ids) for split, ids in included.items()}
            surveys.note_new_splits(dataset, sizes)
            return sizes
    return make_splits(dataset, shares, seed, job)


def count_without_split(dataset: Dataset) -> int:
    """Counts the items that lack a split, in a dataset whose other items have one."""
    without = dataset.count(dataset.items.filter(split=""))
    return without if without < dataset.size else 0


def _check_shares(shares: Sequence[float]) -> None:
    if len(shares) != len(Split) or min(shares) < 0 or not 0 < sum(shares) < float("inf"):
        raise Refusal(
            "Give three shares, for train, dev and test, such as 80, 10 and 10.", field="shares"
        )


def _check_ready(dataset: Dataset, own_job: Job | None = None) -> None:
    others = (job for job in usage.jobs_using(dataset.job_subject) if job != own_job)
    usage.refuse_if_any(usage.blocking(others), dataset)
    if surveys.current(dataset) is None:
        raise Conflict(f"{dataset} has changed since it was counted. Count it again first.")


def _draw(dataset: Dataset, shares: Sequence[float], seed: int) -> dict[str, list[int]]:
    """Returns the ids of the included items, by split."""
    members = defaultdict(list)
    for pk, name in _with_groups(dataset.items.all()):
        members[name].append(pk)
    groups = list(members.values())
    random.Random(seed).shuffle(groups)

    size, splits = sum(map(len, groups)), Split.values
    room = {split: size * share / sum(shares) for split, share in zip(splits, shares, strict=True)}
    chosen: dict[str, list[int]] = {split: [] for split in splits}
    for group in groups:
        with_room = (split for split in reversed(splits) if room[split] >= len(group) / 2)
        split = next(with_room, None) or max(room, key=room.__getitem__)
        chosen[split] += group
        room[split] -= len(group)
    return chosen


def _draw_excluded(
    dataset: Dataset, included: Mapping[str, list[int]], shares: Sequence[float], seed: int
) -> dict[str, list[int]]:
    """Gives each excluded or retired item its group's split, or else a random one."""
    if not (dataset.retirements or dataset.all_items.filter(is_excluded=True).exists()):
        return {}
    split_of = {pk: split for split, ids in included.items() for pk in ids}
    grouped = _with_groups(dataset.all_items)
    split_of_group = {group: split_of[pk] for pk, group in grouped if pk in split_of}
    draw = random.Random(seed)
    chosen = defaultdict(list)
    for pk, group in grouped:
        if pk not in split_of:
            [drawn] = draw.choices(Split.values, shares)
            chosen[split_of_group.setdefault(group, drawn)].append(pk)
    return chosen


def _with_groups(items: QuerySet[Item]) -> list[tuple[int, str]]:
    """Sorts by external id, so that a seed gives the same splits on any installation."""
    ordered = sorted(items.values_list("external_id", "pk"))
    group_of = groups_of(items)
    return [(pk, group_of[pk]) for _, pk in ordered if pk in group_of]


def _save(ids_by_split: Mapping[str, list[int]]) -> None:
    for split, ids in ids_by_split.items():
        for batch in batched(ids, 1000):
            Item.objects.filter(pk__in=batch).exclude(split=split).update(split=split)


def _split_in_job(job: Job, chunk: None) -> None:
    make_splits(Dataset.of_job(job), job.arguments["shares"], job.arguments["seed"], job)


SPLIT = JobKind("split", (Stage("split", "Splitting", _split_in_job),))


@transaction.atomic
def start_splitting(dataset: Dataset, shares: Sequence[float], seed: int, **job_fields: Any) -> Job:
    _check_shares(shares)
    dataset.lock()
    _check_ready(dataset)
    return lifecycle.start(
        SPLIT,
        title=f"Split {dataset}",
        outcome="The dataset has new splits.",
        subject=dataset.job_subject,
        arguments={"shares": shares, "seed": seed},
        result_url=reverse("statistics", args=[dataset.name]),
        **job_fields,
    )

"""A dataset's statistics (Leong et al., section 3), and its near-duplicate pictures."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from django.db import transaction
from django.urls import reverse

from common.plots import round_ticks
from corpus.models import Dataset, LookAlike, Picture, Split, Survey
from corpus.pictures import files as picture_files
from jobs import lifecycle
from jobs.execution import stop_if_ended
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.batches import batched
from picturable.images import near_duplicates

_WORD = re.compile(r"\w+(?:['’]\w+)*")
MEASURED_FIELDS = ("width", "height", "text", "title", "caption")


def survey(job: Job, chunk: None = None) -> None:
    dataset = Dataset.of_job(job)
    unhashed = Picture.objects.filter(items__dataset=dataset, likeness="").distinct()
    for pictures in batched(unhashed, 100):
        stop_if_ended(job)
        for picture in pictures:
            picture.likeness = near_duplicates.perceptual_hash(
                picture_files.load(picture, "thumbnail")
            )
        Picture.objects.bulk_update(pictures, ["likeness"])
    figures, look_alikes = _figures(dataset), _look_alikes(dataset)
    with transaction.atomic():
        dataset.lock()
        LookAlike.objects.filter(item__dataset=dataset).delete()
        LookAlike.objects.bulk_create(look_alikes, batch_size=1000)
        defaults = {"figures": figures, "revision": dataset.revision}
        Survey.objects.update_or_create(dataset=dataset, defaults=defaults)


def current(dataset: Dataset) -> dict[str, Any] | None:
    """Returns the dataset's stored statistics, or None if they are missing or out of date."""
    stored = Survey.objects.filter(dataset=dataset, revision=dataset.revision).first()
    return stored.figures if stored and stored.figures["items"] == dataset.size else None


def version_of(dataset: Dataset) -> object:
    """Returns a value that changes whenever the dataset's near-duplicates do."""
    return Survey.objects.filter(dataset=dataset).values_list("revision", "figures__items").first()


def note_new_splits(dataset: Dataset, sizes: dict[str, int]) -> None:
    """Updates the stored statistics after `make_splits`, without counting again.

    New splits keep near-duplicates together, and change no figure except the splits' sizes.
    """
    LookAlike.objects.filter(item__dataset=dataset).update(crosses_splits=False)
    stored = Survey.objects.get(dataset=dataset)
    stored.figures["splits"], stored.revision = sizes, dataset.revision
    stored.save()


def near_duplicate_counts(dataset: Dataset) -> dict[str, int]:
    look_alikes = LookAlike.objects.filter(item__dataset=dataset, item__is_excluded=False)
    version = version_of(dataset)
    return {
        "items": dataset.count(look_alikes, version),
        "across_splits": dataset.count(look_alikes.filter(crosses_splits=True), version),
    }


def _figures(dataset: Dataset) -> dict[str, Any]:
    sizes: dict[str, list[int]] = {name: [] for name in MEASURED_FIELDS}
    vocabulary: set[str] = set()
    splits: Counter[str] = Counter()
    fields = ("split", "picture__width", "picture__height", "text", "title", "caption")
    for split, width, height, *texts in dataset.items.values_list(*fields).iterator(200):
        words = [_WORD.findall(str(text).casefold()) for text in texts]
        vocabulary.update(words[0])
        splits[split or "none"] += 1
        for name, size in zip(MEASURED_FIELDS, (width, height, *map(len, words)), strict=True):
            sizes[name].append(size)
    sizes["caption"] = list(filter(None, sizes["caption"]))
    return {
        "items": splits.total(),
        "captions": len(sizes["caption"]),
        "splits": dict(splits),
        "words": sum(sizes["text"]),
        "vocabulary": len(vocabulary),
        "means": {name: fmean(values) if values else None for name, values in sizes.items()},
        "histograms": {name: _histogram(values) for name, values in sizes.items()},
    }


def _histogram(values: Sequence[int]) -> list[tuple[str, int]]:
    """Returns a label and a count for each column of a histogram.

    The last column includes the largest 1% of the values, which would otherwise squeeze the other
    columns.
    """
    if not values:
        return []
    percentile_99 = sorted(values)[len(values) * 99 // 100]
    step = max(1, int(sorted(round_ticks(0, percentile_99 / 2))[1]))
    last = percentile_99 // step
    counts = Counter(min(value // step, last) for value in values)
    columns = [(f"{n * step:,}", counts[n]) for n in range(last)]
    return [*columns, (f"{last * step:,}+", counts[last])]


def _look_alikes(dataset: Dataset) -> list[LookAlike]:
    items = list(dataset.items.values_list("pk", "split", "picture__likeness"))
    members = defaultdict(list)
    groups = near_duplicates.groups_of([likeness for _, _, likeness in items])
    for (pk, split, _), group in zip(items, groups, strict=True):
        members[group].append((pk, split))
    look_alikes = []
    for alike in members.values():
        if len(alike) == 1:
            continue
        splits = {split for _, split in alike}
        crosses = Split.TRAIN in splits and len(splits) > 1
        look_alikes += [
            LookAlike(item_id=pk, group=alike[0][0], crosses_splits=crosses) for pk, _ in alike
        ]
    return look_alikes


SURVEY = JobKind("survey", (Stage("count", "Counting", survey),), blocks_changes=False)


def start_survey(dataset: Dataset, **job_fields: Any) -> Job:
    return lifecycle.start(
        SURVEY,
        title=f"Count {dataset}",
        subject=dataset.job_subject,
        result_url=reverse("statistics", args=[dataset.name]),
        **job_fields,
    )

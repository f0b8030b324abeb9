"""Deleting a dataset, with the files that only it uses."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.urls import reverse

from common import deletions, locks
from corpus.ingest import sources
from corpus.models import Dataset, Item
from corpus.pictures.cleanup import delete_unused_pictures
from jobs import lifecycle, usage
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Conflict


@transaction.atomic
def start_deletion(dataset: Dataset, **job_fields: Any) -> Job:
    """Deletes a dataset in steps, between which others can write. Its name is free at once.

    A dataset that has a campaign is refused, because the campaign holds people's work.
    """
    dataset.lock()
    usage.refuse_if_any(usage.jobs_using(dataset.job_subject), dataset)
    _check_no_campaign(dataset)
    title, outcome = f"Delete dataset {dataset}", f"Deleted {dataset}."
    dataset.name = deletions.name_meanwhile(dataset.pk)
    dataset.save(update_fields=["name"])
    return lifecycle.start(
        DELETION,
        title=title,
        outcome=outcome,
        subject=dataset.job_subject,
        result_url=reverse("datasets"),
        **job_fields,
    )


def _check_no_campaign(dataset: Dataset) -> None:
    if dataset.campaigns.exists():
        raise Conflict(f"{dataset} has a campaign. Delete that first.")


def _delete(dataset: Dataset, own_job: Job) -> None:
    with transaction.atomic():
        dataset.lock()
        others = [job for job in usage.jobs_using(dataset.job_subject) if job != own_job]
        usage.refuse_if_any(others, dataset)
        _check_no_campaign(dataset)
        imports = list(dataset.imports.all())
        dataset.jobs.exclude(pk=own_job.pk).delete()
        dataset.delete()
    for batch in imports:
        sources.discard(batch)
    delete_unused_pictures()


def _items(job: Job) -> Iterator[list[int]]:
    ids = Dataset.of_job(job).all_items.values_list("pk", flat=True)
    return batched(ids.iterator(), deletions.ROWS_PER_STEP)


@transaction.atomic
def _delete_items(job: Job, item_ids: list[int]) -> None:
    dataset = Dataset.of_job(job)
    dataset.lock()
    _check_no_campaign(dataset)
    Item.objects.filter(pk__in=item_ids).only("pk").delete()


def _delete_the_rest(job: Job, chunk: None) -> None:
    with locks.stored_files(), suppress(Dataset.DoesNotExist):
        _delete(Dataset.of_job(job), job)


DELETION = JobKind(
    "dataset deletion",
    (
        Stage("items", "Deleting items", _delete_items, _items, weight=9),
        Stage("rest", "Deleting files", _delete_the_rest),
    ),
)

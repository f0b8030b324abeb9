"""Correcting the language of items."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from corpus.datasets.reanalysis import REANALYSIS
from corpus.models import Dataset, Item, ItemAnalysis
from jobs import lifecycle, usage
from jobs.models import Job

OUTDATED = 0

languages_changed = Signal()
"""This signal is sent with `dataset` and `item_ids`, for whatever is stored by key."""


@transaction.atomic
def set_language(
    dataset: Dataset, items: QuerySet[Item], language: str, **job_fields: Any
) -> Job | None:
    """Returns the job that analyses the items again, or None if none of them changed."""
    dataset.lock()
    usage.refuse_if_any(usage.jobs_using(dataset.job_subject), dataset)
    ids = list(items.exclude(language=language).values_list("pk", flat=True))
    if not ids:
        return None
    Item.objects.filter(pk__in=ids).update(language=language)
    ItemAnalysis.objects.filter(item__in=ids).update(version=OUTDATED)
    dataset.revision, dataset.analysis_version = dataset.revision + 1, OUTDATED
    dataset.save(update_fields=["revision", "analysis_version"])
    languages_changed.send(Dataset, dataset=dataset, item_ids=ids)
    return lifecycle.start(
        REANALYSIS,
        title=f"Analyse {dataset} after a change of language",
        subject=dataset.job_subject,
        arguments={},
        result_url=dataset.get_absolute_url(),
        **job_fields,
    )

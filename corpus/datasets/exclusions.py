"""Leaving items out of a dataset, and bringing them back."""

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from corpus.models import Dataset, Item
from jobs import usage

exclusions_changed = Signal()
"""This signal is sent with `dataset`, so that its campaigns can follow the change."""


@transaction.atomic
def set_excluded(dataset: Dataset, items: QuerySet[Item], *, excluded: bool) -> int:
    """Excludes or restores items, and returns how many changed.

    Nothing is deleted, so an exclusion can be undone.
    """
    dataset.lock()
    usage.refuse_if_any(usage.blocking(usage.jobs_using(dataset.job_subject)), dataset)
    chosen = dataset.all_items.filter(pk__in=items.values("pk"), is_excluded=not excluded)
    if changed := chosen.update(is_excluded=excluded):
        dataset.revision += 1
        dataset.save(update_fields=["revision"])
        exclusions_changed.send(Dataset, dataset=dataset)
    return changed

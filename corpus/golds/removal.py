"""Removing golds and sets of judgments."""

from collections.abc import Sequence

from django.db import models, transaction

from corpus.golds.versions import usable_golds
from corpus.models import Dataset, Version
from jobs import usage
from picturable.errors import Conflict


@transaction.atomic
def remove_versions(dataset: Dataset, versions: Sequence[Version]) -> None:
    """Removes all of the versions or none. Nothing becomes the default in their place."""
    dataset.lock()
    usage.refuse_if_any(usage.jobs_using(dataset.job_subject), dataset)
    if dataset.default_gold in versions and set(usable_golds(dataset)) - set(versions):
        raise Conflict(f"{dataset.default_gold} is the default gold. Choose another first.")
    for version in versions:
        _check_unused(version)
        type(version)._default_manager.filter(pk=version.pk).delete()


def _check_unused(version: Version) -> None:
    """What was made with a gold must keep its link, so that a later withdrawal reaches it."""
    for relation in version._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel) or relation.related_model is Dataset:
            continue
        users = relation.field.model._base_manager.filter(**{relation.field.name: version})
        if relation.on_delete is not models.CASCADE and users.exists():
            things = relation.field.model._meta.verbose_name_plural
            raise Conflict(f"Some {things} were made with {version}. Remove them first.")

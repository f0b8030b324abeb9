"""Deleting a dataset, with the files that only it uses."""

from django.db import transaction
from django.db.models import RestrictedError

from common import locks
from corpus.ingest import sources
from corpus.models import Dataset, Picture
from corpus.pictures import files as picture_files
from picturable.errors import Conflict


@locks.stored_files_in_request()
def delete_dataset(dataset: Dataset) -> None:
    """Deletes a dataset with its items, golds and runs.

    A dataset that has a campaign is refused, because the campaign holds people's work.
    """
    if dataset.jobs.active().exists():
        raise Conflict(f"A job is still working on {dataset}. Wait for it, or cancel it.")
    imports = list(dataset.imports.all())
    try:
        with transaction.atomic():
            dataset.jobs.delete()
            dataset.delete()
            unused = list(Picture.objects.filter(items=None))
            Picture.objects.filter(items=None).delete()
    except RestrictedError:
        raise Conflict(f"{dataset} has a campaign. Delete that first.") from None
    for batch in imports:
        sources.discard(batch)
    for picture in unused:
        picture_files.delete_files(picture)

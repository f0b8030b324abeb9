"""Deleting a dataset, with the files that only it uses."""

from django.db import transaction
from django.db.models import RestrictedError

from common import locks
from corpus.ingest import sources
from corpus.models import Dataset
from corpus.pictures.cleanup import delete_unused_pictures
from jobs import usage
from picturable.errors import Conflict


@locks.stored_files_in_request()
def delete_dataset(dataset: Dataset) -> None:
    """Deletes a dataset with its items, golds and runs.

    A dataset that has a campaign is refused, because the campaign holds people's work.
    """
    try:
        with transaction.atomic():
            dataset.lock()
            usage.refuse_if_any(usage.jobs_using(dataset.job_subject), dataset)
            imports = list(dataset.imports.all())
            dataset.jobs.delete()
            dataset.delete()
    except RestrictedError:
        raise Conflict(f"{dataset} has a campaign. Delete that first.") from None
    for batch in imports:
        sources.discard(batch)
    delete_unused_pictures()

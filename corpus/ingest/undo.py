"""Undoing an import or a crawl that nothing refers to yet."""

from django.db import transaction
from django.db.models import RestrictedError
from django.dispatch import Signal

from common import locks
from corpus.golds.defaults import replace_deleted_default
from corpus.golds.versions import make_caption_gold, make_keyword_gold
from corpus.ingest import sources
from corpus.models import Gold, Import
from corpus.pictures.cleanup import delete_unused_pictures
from jobs import usage
from picturable.errors import Conflict, Refusal

import_being_undone = Signal()
"""This signal is sent with `batch`. A receiver raises `Conflict` if it needs the import's items."""


@locks.stored_files_in_request()
def undo_import(batch: Import) -> int:
    """Deletes the items that the import added, and returns how many there were."""
    with transaction.atomic():
        batch.dataset.lock()
        usage.refuse_if_any(usage.jobs_using(batch.dataset.job_subject), batch.dataset)
        count = _delete_items(batch)
        Import.objects.filter(pk=batch.pk).delete()
        if batch.job:
            batch.job.delete()
    sources.discard(batch)
    delete_unused_pictures()
    return count


def _delete_items(batch: Import) -> int:
    dataset, count = batch.dataset, batch.items.count()
    if not count:
        raise Refusal(f"No item is on record as added by {batch.source_name}.")
    import_being_undone.send(Import, batch=batch)
    golds = dataset.golds.filter(entries__item__batch=batch)
    if tagged := golds.exclude(origin__in=Gold.IMPORTED).first():
        raise Conflict(f"{tagged} has tags for these items. Exclude the items instead.")
    dataset.revision += 1
    dataset.save(update_fields=["revision"])
    default = dataset.default_gold
    # A gold never changes, so the versions that have these items go whole.
    golds.delete()
    try:
        batch.items.delete()
    except RestrictedError:
        raise Conflict("A campaign has some of these items. Exclude the items instead.") from None
    make_caption_gold(dataset)
    make_keyword_gold(dataset)
    replace_deleted_default(dataset, default)
    return count

"""Keeping the items of an import that a run has used, or that someone has corrected."""

from typing import Any

from django.db.models import Q

from corpus.models import Import
from picturable.errors import Conflict
from tagging.models import Correction, Run


def refuse_undo_of_used_items(batch: Import, **signal: Any) -> None:
    # The files still have their own edits, and an import finds those again.
    by_people = Correction.objects.exclude(kind=Correction.Kind.IN_FILE)
    if by_people.filter(items__batch=batch).exists():
        raise Conflict("Some of these items have corrected tags. Exclude the items instead.")
    runs = Run.objects.filter(Q(dataset=batch.dataset) | Q(trained_on=batch.dataset))
    since = Q(finished_at__gt=batch.created_at) | Q(job__finished_at__gt=batch.created_at)
    if run := runs.filter(since).first():
        raise Conflict(f"{run.system} has been run since this import. Exclude the items instead.")

"""Keeping the items of an import that a run has used."""

from typing import Any

from django.db.models import Q

from corpus.models import Import
from picturable.errors import Conflict
from tagging.models import Run


def refuse_undo_after_a_run(batch: Import, **signal: Any) -> None:
    runs = Run.objects.filter(Q(dataset=batch.dataset) | Q(trained_on=batch.dataset))
    since = Q(finished_at__gt=batch.created_at) | Q(job__finished_at__gt=batch.created_at)
    if run := runs.filter(since).first():
        raise Conflict(f"{run.system} has been run since this import. Exclude the items instead.")

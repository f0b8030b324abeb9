"""Renaming and removing a row, with all of its seeds and earlier runs."""

from copy import copy

from django.db import transaction

from accounts.models import User
from evaluation.models import Score
from evaluation.scores.series import Series, in_series
from jobs import usage
from jobs.models import Job
from picturable.errors import Conflict, Forbidden, NotFound
from tagging.models import Run, Suggester
from tagging.runs.rows import check_label, runs_of_row


def may_edit(run: Run, user: User | None) -> bool:
    """A command has no user, and may do all that an admin may."""
    return user is None or user.is_admin or not runs_of_row(run).exclude(owner=user).exists()


def check_may_edit(run: Run, user: User | None) -> None:
    if not may_edit(run, user):
        raise Forbidden("Only an admin, or the person who made a row, can rename or remove it.")


@transaction.atomic
def rename(run: Run, name: str, user: User | None = None) -> None:
    """An empty name gives the row of a built-in system that system's name."""
    runs, renamed = _locked_row(run, user), copy(run)
    if not run.is_upload and name in ("", run.system):
        renamed.name = ""
    elif name != run.label:
        check_label(run.dataset, name, run.owner)
        renamed.name = name
    if renamed.label == run.label:
        return
    if runs_of_row(renamed).exists():
        raise Conflict(f"Another row of {run.dataset} is called “{renamed.label}”.", field="name")
    for member in runs:
        setattr(member, "system" if member.is_upload and not member.name else "name", renamed.name)
        if not renamed.name and member.system != run.system:
            raise Conflict(f"The row also has a run of {member.system}. Give a name.", field="name")
        member.save(update_fields=["system", "name"])
    run.refresh_from_db()


@transaction.atomic
def remove(run: Run, user: User | None = None) -> str:
    """Returns a sentence for the user."""
    runs = _locked_row(run, user)
    ids = {member.pk for member in (*runs, *Run.objects.filter(applied_model__run__in=runs))}
    jobs = usage.blocking(usage.jobs_using(run.dataset.job_subject))
    usage.refuse_if_any((job for job in jobs if ids & _runs_read_by(job)), run.label)
    if Suggester.objects.filter(run__in=runs).exists():
        raise Conflict(f"The gallery suggests the tags of {run.label}. Choose others there first.")
    if any(member.is_chosen for member in runs):
        raise Conflict(f"{run.label} is everyone's default tagger. Undo that choice first.")
    subjects = [series.subject for series in (*in_series(runs), *map(Series.of, runs))]
    Score.objects.filter(dataset=run.dataset, subject__in=subjects).delete()
    runs_of_row(run).delete()
    Job.objects.filter(pk__in=[member.job_id for member in runs]).delete()
    return f"Removed {run.label}" + (f", with its {len(runs)} runs." if len(runs) > 1 else ".")


def _locked_row(run: Run, user: User | None) -> list[Run]:
    run.dataset.lock()
    if not Run.objects.filter(pk=run.pk).exists():
        raise NotFound(f"{run.label} has been removed.")
    run.refresh_from_db()
    check_may_edit(run, user)
    return list(runs_of_row(run))


def _runs_read_by(job: Job) -> set[int]:
    return {job.arguments.get("run"), *job.arguments.get("runs", ())}

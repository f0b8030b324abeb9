"""Renaming and removing runs and uploads. A run's other seeds change with it."""

from django.db import transaction

from accounts.models import User
from evaluation.models import RemovedSubmission, Score, Submission
from evaluation.scores.series import Series
from jobs import usage
from jobs.models import Job
from picturable.errors import Conflict, Forbidden, NotFound
from tagging.models import Run, Suggester
from tagging.runs.labels import check_label, labelled


def may_edit(run: Run, user: User | None) -> bool:
    """A command has no user, and may do all that an admin may."""
    return user is None or user.is_admin or run.owner_id == user.pk


@transaction.atomic
def rename(run: Run, name: str, user: User | None = None) -> None:
    """Renames a run. An empty name, or its system's, takes a built-in system's run's name away."""
    _lock(run, user)
    if not run.is_upload and name in ("", run.system):
        run.seeds.update(name="")
    elif name != run.label:
        check_label(run.dataset, name, user)
        if labelled(run.dataset, name).exists():
            raise Conflict(f"Another run on {run.dataset} is called “{name}”.")
        run.seeds.update(**{"system" if run.is_upload else "name": name})
    run.refresh_from_db()


@transaction.atomic
def remove(run: Run, user: User | None = None) -> None:
    _lock(run, user)
    runs = list(run.seeds)
    ids = {one.pk for one in runs}
    jobs = usage.blocking(usage.jobs_using(run.dataset.job_subject))
    usage.refuse_if_any((job for job in jobs if ids & _runs_read_by(job)), run.label)
    if Suggester.objects.filter(run__in=runs).exists():
        raise Conflict(f"The Tags tab suggests the tags of {run.label}. Choose others there first.")
    RemovedSubmission.objects.bulk_create(
        RemovedSubmission(dataset=run.dataset, owner=upload.owner, created_at=upload.run.created_at)
        for upload in Submission.objects.filter(run__in=runs, is_on_hidden_test=True)
    )
    subjects = [series.subject for series in (Series(tuple(runs)), *map(Series.of, runs))]
    Score.objects.filter(dataset=run.dataset, subject__in=subjects).delete()
    run.seeds.delete()
    Job.objects.filter(pk__in=[one.job_id for one in runs]).delete()


def can_be_chosen(run: Run) -> bool:
    return hasattr(run, "model") and not run.illustrates


def _lock(run: Run, user: User | None) -> None:
    if not may_edit(run, user):
        raise Forbidden("Only an admin, or the person who made a run, can rename or remove it.")
    run.dataset.lock()
    if not Run.objects.filter(pk=run.pk).exists():
        raise NotFound(f"{run.label} has been removed.")


def _runs_read_by(job: Job) -> set[int]:
    return {job.arguments.get("run"), *job.arguments.get("runs", ())}

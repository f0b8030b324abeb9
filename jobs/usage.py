"""Keeping a dataset, a campaign or a source of knowledge as it is while a job uses it."""

from collections.abc import Iterable

from jobs.kinds import JOB_KINDS
from jobs.models import Job
from picturable.errors import Conflict


def jobs_using(subject: str) -> list[Job]:
    return [job for job in Job.objects.under_way() if subject in (job.subject, *job.uses)]


def blocking(jobs: Iterable[Job]) -> list[Job]:
    """Leaves out the jobs that only fill a cache, which a change cannot harm."""
    return [job for job in jobs if JOB_KINDS[job.kind].blocks_changes]


def refuse_if_any(jobs: Iterable[Job], name: object) -> None:
    for job in jobs:
        advice = "Wait for it, or cancel it." if job.is_active else "It is stopping, so try again."
        raise Conflict(f"A job is still working on {name}: “{job.title}”. {advice}")

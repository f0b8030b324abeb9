"""How a kind of job is declared: stages in order, each split into steps that run side by side."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from common.registry import Registry
from jobs.models import Job, JobQuerySet


def _one_step(job: Job) -> list[None]:
    return [None]


@dataclass(frozen=True)
class Stage:
    """`chunks` gives one small JSON value per step, and `work` is called with each value.

    `chunks` runs while the job is locked, so it only asks the database. `work` may be called again
    with the same chunk after a crash, so it must be safe to repeat.
    """

    name: str
    """Jobs store this name, so changing it takes a migration."""
    label: str
    work: Callable[[Job, Any], None]
    chunks: Callable[[Job], Iterable[Any]] = _one_step
    weight: int = 1
    """This stage's share of the progress bar."""


@dataclass(frozen=True)
class JobKind:
    name: str
    """Jobs store this name, so changing it takes a migration."""
    stages: tuple[Stage, ...]
    quotes_files: bool = False
    """Whether the job's error and report can quote an admin's file."""
    blocks_changes: bool = True
    """False if the job only fills a cache that records which state it describes. The job's subject
    may then be changed while the job runs."""

    def position(self, stage_name: str) -> int:
        return [stage.name for stage in self.stages].index(stage_name)


JOB_KINDS = Registry[JobKind]()


def stage_of(job: Job) -> Stage:
    kind = JOB_KINDS[job.kind]
    return kind.stages[kind.position(job.stage)]


def stages_left(job: Job) -> tuple[Stage, ...]:
    """The stages after the job's current one. A new job has all of them left."""
    kind = JOB_KINDS[job.kind]
    return kind.stages[kind.position(job.stage) + 1 :] if job.stage else kind.stages


def blocking(jobs: JobQuerySet) -> JobQuerySet:
    """The active jobs among these that must end before their subject is changed."""
    return jobs.active().filter(
        kind__in=[kind.name for kind in JOB_KINDS.values() if kind.blocks_changes]
    )

"""A kind of job is declared as a sequence of stages, each split into steps that run in parallel."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from common.registry import Registry
from jobs.models import Job

# Work that grows with a dataset or a campaign is a job. The one exception is that a request may
# score or count this many answers, each a person's or a run's for one item, which takes a second.
MAX_ANSWERS_IN_A_REQUEST = 5_000


def _one_step(job: Job) -> list[None]:
    return [None]


@dataclass(frozen=True)
class Stage:
    """One stage of a job.

    `chunks` returns one small JSON value per step, and `work` is called with each value.
    `chunks` runs while the job is locked, so it should only query the database. `work` may be
    called again with the same chunk after a crash, so it must be safe to repeat.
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
    """Whether the job's subject must stay unchanged while the job runs.

    This is False for a job that only fills a cache, if the cache records which state of the subject
    it describes.
    """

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

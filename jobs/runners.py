"""Long work that is made of other jobs, and that either a command or a worker may do."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from typing import TypeVar

from tqdm import tqdm

from jobs.execution import report_progress
from jobs.foreground import Foreground, complete
from jobs.models import Job
from jobs.pools import mapped_on_all_cores

T = TypeVar("T")
R = TypeVar("R")


class Runner:
    """In a command, the work takes all cores. In a step of `job`, it takes that one process."""

    def __init__(self, job: Job | None = None) -> None:
        self._job = job

    def map(self, work: Callable[[T], R], chunks: Sequence[T], label: str) -> Iterator[R]:
        return self.counted(
            map(work, chunks) if self._job else mapped_on_all_cores(work, chunks),
            len(chunks),
            label,
        )

    def counted(self, results: Iterator[R], total: int, label: str) -> Iterator[R]:
        is_quiet = self._job is not None or total < 2
        for done, result in enumerate(tqdm(results, label, total, disable=is_quiet), start=1):
            yield result
            if self._job:
                report_progress(self._job, done / total)

    def complete(self, job: Job) -> None:
        if self._job is None:
            complete(job)
            return
        with Foreground(processes=1, quiet=True) as foreground:
            # The inner job's steps must not take the place of this one as the current step.
            copy_context().run(foreground.complete, job)

"""Running a job inside a command, on all cores, with no broker and no server."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any, Self

from django.conf import settings
from tqdm import tqdm

from jobs import lifecycle
from jobs.execution import repeating, run_next_step
from jobs.interrupts import interrupts_deferred
from jobs.kinds import stage_of
from jobs.models import Job
from jobs.pools import PROCESS_DIED, new_pool
from jobs.status import progress_of
from picturable.errors import Refusal

BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
REDRAW_SECONDS = 1


class Foreground:
    """Runs jobs in this process or in a process pool.

    The pool starts when a stage first has several steps, and is reused for all later jobs.
    """

    def __init__(self, *, processes: int | None = None, quiet: bool = False) -> None:
        self._processes = processes or settings.PROCESSES
        self._quiet = quiet
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def complete(self, job: Job) -> None:
        """Runs the job to its end. If it fails or is cancelled, a `Refusal` gives the cause."""
        try:
            self._work_through(job)
        except BrokenProcessPool:
            lifecycle.cancel(job.pk)
            raise Refusal(PROCESS_DIED) from None
        except Job.DoesNotExist:
            raise Refusal(f"“{job.title}” was cancelled and deleted.") from None
        except KeyboardInterrupt:
            lifecycle.cancel(job.pk)
            raise
        if job.state != Job.State.DONE:
            raise Refusal(job.error or f"“{job.title}” was cancelled.", field=job.error_field)

    def _work_through(self, job: Job) -> None:
        under_way: set[Future[bool]] = set()
        with tqdm(total=100, bar_format=BAR_FORMAT, disable=self._quiet, desc=job.title) as bar:
            while job.is_active:
                bar.set_description_str(f"{job.title} · {stage_of(job).label}")
                if self._processes == 1 or (job.steps_in_stage == 1 and not self._pool):
                    with repeating(partial(_show_progress, job.pk, bar), REDRAW_SECONDS):
                        if not run_next_step(job.pk):
                            time.sleep(REDRAW_SECONDS)  # The job was resumed on a worker.
                else:
                    self._pool = self._pool or new_pool(self._processes)
                    under_way = self._keep_pool_busy(self._pool, job, under_way)
                job.refresh_from_db()
                bar.n = progress_of(job)
            bar.set_description_str(job.title)

    # KeyboardInterrupt inside `submit` or `wait` can leave one of the pool's locks held, and
    # `shutdown` would then wait for ever.
    @interrupts_deferred()
    def _keep_pool_busy(
        self, pool: ProcessPoolExecutor, job: Job, under_way: set[Future[bool]]
    ) -> set[Future[bool]]:
        steps_to_start = min(self._processes, job.steps_in_stage - job.steps_done) - len(under_way)
        started = {pool.submit(run_next_step, job.pk) for _ in range(steps_to_start)}
        finished, pending = wait(
            under_way | started, timeout=REDRAW_SECONDS, return_when=FIRST_COMPLETED
        )
        for future in finished:
            future.result()
        return pending


def _show_progress(job_id: int, bar: "tqdm[Any]") -> None:
    for job in Job.objects.filter(pk=job_id):
        bar.n = progress_of(job)
        bar.refresh()


def complete(job: Job) -> None:
    with Foreground() as foreground:
        foreground.complete(job)

"""Running one step, in a Celery worker or in a command."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from django.db import connection
from django.utils import timezone

from common import outages
from jobs import lifecycle
from jobs.kinds import stage_of
from jobs.models import Job, Step
from picturable.errors import Refusal

T = TypeVar("T")

HEARTBEAT_INTERVAL = lifecycle.SILENCE / 6
RETRY_SECONDS = 0.5

logger = logging.getLogger(__name__)

_current_step: ContextVar[Step | None] = ContextVar("step", default=None)


class Stopped(Exception):
    """The job ended while one of its steps was under way, or the step went to another worker."""


def stop_if_ended(job: Job) -> None:
    """Raises `Stopped` if the job has ended or the current step has gone to another worker.

    A long step calls this regularly, so that cancelling does not wait for the whole step.
    """
    _with_database_retries(partial(_check_in, job))


def _check_in(job: Job) -> None:
    step = _current_step.get()
    if not Job.objects.active().filter(pk=job.pk).exists() or (
        step and not lifecycle.is_held(step)
    ):
        raise Stopped
    # The heartbeat is also sent here, because a library that holds the GIL for seconds at a time
    # starves the heartbeat's thread.
    if step and step.heartbeat_at and timezone.now() - step.heartbeat_at >= HEARTBEAT_INTERVAL:
        lifecycle.beat(step)


def report_progress(job: Job, fraction: float) -> None:
    """Records the progress of a stage that is one long step, and calls `stop_if_ended`."""
    stop_if_ended(job)
    Job.objects.filter(pk=job.pk).update(step_fraction=min(fraction, 1))


def run_next_step(job_id: int) -> bool:
    """Claims and runs the job's next step. Returns False if no step could be claimed."""
    step = _with_database_retries(partial(lifecycle.claim, job_id))
    if step is None:
        return False
    _current_step.set(step)
    try:
        with repeating(partial(lifecycle.beat, step), HEARTBEAT_INTERVAL.total_seconds()):
            stage_of(step.job).work(step.job, step.chunk)
        _with_database_retries(partial(lifecycle.finish, step))
    except Exception as error:
        _with_database_retries(partial(_handle, error, step))
    except BaseException:
        lifecycle.release(step, "The process was told to stop.")
        raise
    finally:
        _current_step.set(None)
    return True


def _handle(error: Exception, step: Step) -> None:
    job = step.job
    # A job that was deleted, along with what it worked on, has nothing to report.
    if isinstance(error, Stopped) or not Job.objects.filter(pk=job.pk).exists():
        lifecycle.release(step, "The job was stopped.")
    elif isinstance(error, Refusal):
        lifecycle.fail(step, str(error), field=error.field)
    elif cause := outages.cause_of(error):
        if not job.foreground:
            logger.warning("Job %s is held up. %s", job.pk, cause)
        lifecycle.release(step, cause)
    else:
        summary = f"{stage_of(job).label} failed. {type(error).__name__}: {error}"
        logger.error("Job %s: %s", job.pk, summary, exc_info=error)
        lifecycle.fail(step, summary, traceback="".join(traceback.format_exception(error)))


def _with_database_retries(action: Callable[[], T]) -> T:
    """Retries `action` while the database restarts, so that a step's work need not be redone."""
    deadline = timezone.now() + lifecycle.SILENCE
    while True:
        try:
            return action()
        except outages.DATABASE_ERRORS:
            if connection.in_atomic_block or timezone.now() > deadline:
                raise
            connection.close()
            time.sleep(RETRY_SECONDS)


@contextmanager
def repeating(action: Callable[[], None], seconds: float) -> Iterator[None]:
    """Calls `action` from a thread of its own for as long as the block runs."""
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(seconds):
            try:
                action()
            except outages.DATABASE_ERRORS as error:
                logger.warning("The database did not answer: %s", error)
            finally:
                connection.close()

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()

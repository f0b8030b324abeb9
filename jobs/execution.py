"""Running one step, in a Celery worker or in a command."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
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

HEARTBEAT = lifecycle.SILENCE / 6
RECOVERY = lifecycle.SILENCE / 3
RETRY_SECONDS = 0.5

logger = logging.getLogger(__name__)

_step_in_hand: ContextVar[Step | None] = ContextVar("step", default=None)


class Stopped(Exception):
    """The job ended while one of its steps was under way, or the step went to another worker."""


def stop_if_ended(job: Job) -> None:
    """A long step calls this between its parts, so that cancelling does not wait for it."""
    _patiently(partial(_check_in, job))


def _check_in(job: Job) -> None:
    step = _step_in_hand.get()
    if not Job.objects.active().filter(pk=job.pk).exists() or (
        step and not lifecycle.is_held(step)
    ):
        raise Stopped
    # A library that holds the interpreter for seconds at a time starves the heartbeat's thread.
    if step and step.heartbeat_at and timezone.now() - step.heartbeat_at >= HEARTBEAT:
        lifecycle.beat(step)


def report_progress(job: Job, fraction: float) -> None:
    """For a stage that is one long step. It also stops the step if the job has ended."""
    stop_if_ended(job)
    Job.objects.filter(pk=job.pk).update(step_fraction=min(fraction, 1))


def run_next_step(job_id: int) -> bool:
    """Returns whether the job had a step free."""
    step = _patiently(partial(lifecycle.claim, job_id))
    if step is None:
        return False
    _step_in_hand.set(step)
    try:
        with repeating(partial(lifecycle.beat, step), HEARTBEAT.total_seconds()):
            stage_of(step.job).work(step.job, step.chunk)
    except Exception as error:
        _patiently(_response_to(error, step))
    except BaseException:
        lifecycle.release(step, "The process was told to stop.")
        raise
    else:
        _patiently(partial(lifecycle.finish, step))
    finally:
        _step_in_hand.set(None)
    return True


def recovering() -> AbstractContextManager[None]:
    return repeating(lifecycle.recover, RECOVERY.total_seconds())


def _response_to(error: Exception, step: Step) -> Callable[[], None]:
    if isinstance(error, Stopped):
        return partial(lifecycle.release, step, "The job was stopped.")
    if isinstance(error, Refusal):
        return partial(lifecycle.fail, step, str(error))
    if cause := outages.cause_of(error):
        if not step.job.foreground:
            logger.warning("Job %s is held up. %s", step.job_id, cause)
        return partial(lifecycle.release, step, cause)
    summary = f"{stage_of(step.job).label} failed. {type(error).__name__}: {error}"
    if not step.job.foreground:
        logger.exception("Job %s: %s", step.job_id, summary)
    return partial(lifecycle.fail, step, summary, "".join(traceback.format_exception(error)))


def _patiently(change: Callable[[], T]) -> T:
    """Outlasts a restart of the database, so that a step's work is not done again."""
    deadline = timezone.now() + lifecycle.SILENCE
    while True:
        try:
            return change()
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

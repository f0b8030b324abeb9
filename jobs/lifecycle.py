"""All changes to a job's state. Each change locks the job's row, so changes never interleave."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobs import broker
from jobs.kinds import JobKind, stages_left
from jobs.models import Job, Step

MAX_ATTEMPTS = 3
# A process that sends no heartbeat for this long is presumed dead.
SILENCE = timedelta(seconds=settings.SILENCE_SECONDS)


@transaction.atomic
def start(kind: JobKind, **fields: Any) -> Job:
    job = Job.objects.create(kind=kind.name, **fields)
    _advance(job)
    job.first_stage = job.stage
    job.save(update_fields=["first_stage"])
    return job


@transaction.atomic
def claim(job_id: int) -> Step | None:
    """Claims the job's next unclaimed step, and calls another worker if there are more."""
    job = _locked(job_id)
    if job is None or not job.is_active:
        return None
    unclaimed = list(job.steps.filter(holder=None).order_by("pk")[:2])
    if not unclaimed:
        return None
    step = unclaimed[0]
    step.attempts += 1
    step.holder = uuid4()
    step.heartbeat_at = timezone.now()
    step.save()
    job.state = Job.State.RUNNING
    job.save()
    if len(unclaimed) > 1:
        broker.call_worker(job)
    return step


def beat(step: Step) -> None:
    step.heartbeat_at = timezone.now()
    _still_held(step).update(heartbeat_at=step.heartbeat_at)


def is_held(step: Step) -> bool:
    """Whether this process still holds the step.

    A step whose holder was presumed dead is released, and another worker may have claimed it.
    """
    return _still_held(step).exists()


@transaction.atomic
def finish(step: Step) -> None:
    job = _locked(step.job_id)
    if job is None or not _still_held(step).delete()[0]:
        return
    job.steps_done += 1
    job.step_fraction = 0
    job.save()
    # A cancellation that arrives during the very last step comes too late to undo it.
    may_go_on = job.is_active or not stages_left(job)
    if may_go_on and not job.steps.exists():
        _advance(job)


@transaction.atomic
def release(step: Step, cause: str) -> None:
    """Hands back a step that was interrupted, or fails the job if that keeps happening."""
    job = _locked(step.job_id)
    if job is None or not _still_held(step).update(holder=None) or not job.is_active:
        return
    if step.attempts >= MAX_ATTEMPTS:
        _end(job, Job.State.FAILED, f"Gave up after {MAX_ATTEMPTS} attempts. {cause}")
        return
    if not job.steps.exclude(holder=None).exists():
        job.state = Job.State.QUEUED
        job.save()
    broker.call_worker(job)


@transaction.atomic
def fail(step: Step, error: str, *, field: str = "", traceback: str = "") -> None:
    job = _locked(step.job_id)
    if job and _still_held(step).update(holder=None) and job.is_active:
        job.error_field, job.traceback = field, traceback
        _end(job, Job.State.FAILED, error)


@transaction.atomic
def cancel(job_id: int) -> None:
    """Cancels the job. Steps that are under way run to their end, and no further step starts."""
    job = _locked(job_id)
    if job and job.is_active:
        _end(job, Job.State.CANCELLED)


@transaction.atomic
def resume(job_id: int) -> None:
    """Hands a failed or cancelled job to the workers, keeping the steps that it finished."""
    job = _locked(job_id)
    if job is None or job.state not in (Job.State.FAILED, Job.State.CANCELLED):
        return
    job.state, job.foreground, job.finished_at = Job.State.QUEUED, False, None
    job.error = job.error_field = job.traceback = ""
    job.save()
    if job.steps.update(attempts=0):
        broker.call_worker(job)
    else:
        _advance(job)


def recover(*, just_started: bool = False) -> None:
    """Releases the steps of dead processes, and resends messages that may have been lost.

    `serve` and `worker` call this periodically.
    """
    fail_abandoned()
    silent_since = timezone.now() - SILENCE
    for step in Step.objects.filter(holder__isnull=False, heartbeat_at__lt=silent_since):
        release(step, "The worker stopped answering; it may have run out of memory.")

    waiting = Job.objects.active().filter(foreground=False, steps__holder=None).distinct()
    for job in waiting if just_started else waiting.filter(touched_at__lt=silent_since):
        broker.call_worker(job)


def fail_abandoned(**signal: Any) -> None:
    silent_since = timezone.now() - SILENCE
    jobs = Job.objects.active().filter(foreground=True, touched_at__lt=silent_since)
    abandoned = jobs.exclude(steps__heartbeat_at__gte=silent_since)
    # Checking before updating means that a command which only reads takes no write lock.
    if abandoned.exists():
        error = "The command that was running this job stopped."
        abandoned.update(state=Job.State.FAILED, error=error, finished_at=timezone.now())


@transaction.atomic
def start_once(kind: JobKind, subject: str, arguments: dict[str, Any], **fields: Any) -> Job:
    """Starts a job unless an identical job is active or has just failed or been cancelled.

    This is for jobs that a page starts by itself and then polls. A new job replaces the earlier
    identical jobs.
    """
    identical = Job.objects.filter(kind=kind.name, subject=subject, arguments=arguments)
    # Without this, a page would at once restart a job that failed or that someone cancelled.
    stopped = identical.exclude(state=Job.State.DONE).filter(
        finished_at__gt=timezone.now() - SILENCE
    )
    if job := identical.active().first() or stopped.first():
        return job
    identical.delete()
    return start(kind, subject=subject, arguments=arguments, **fields)


def _advance(job: Job) -> None:
    """Moves to the next stage that has work, or finishes the job."""
    for stage in stages_left(job):
        job.stage = stage.name
        steps = Step.objects.bulk_create(Step(job=job, chunk=chunk) for chunk in stage.chunks(job))
        if steps:
            job.steps_in_stage, job.steps_done = len(steps), 0
            job.save()
            broker.call_worker(job)
            return
    _end(job, Job.State.DONE)


def _end(job: Job, state: Job.State, error: str = "") -> None:
    job.state, job.error, job.finished_at = state, error, timezone.now()
    job.save()


def _locked(job_id: int) -> Job | None:
    return Job.objects.select_for_update().filter(pk=job_id).first()


def _still_held(step: Step) -> QuerySet[Step]:
    return Step.objects.filter(pk=step.pk, holder=step.holder)

"""The progress and the error of a job, as they are shown to users."""

from accounts.models import User
from jobs.kinds import JOB_KINDS
from jobs.models import Job


def progress_of(job: Job) -> float:
    """Returns the job's progress as a percentage."""
    if job.state == Job.State.DONE:
        return 100.0
    kind = JOB_KINDS[job.kind]
    first, current = kind.position(job.first_stage), kind.position(job.stage)
    weights = [stage.weight for stage in kind.stages]
    share_of_stage = (job.steps_done + job.step_fraction) / max(job.steps_in_stage, 1)
    done = sum(weights[first:current]) + weights[current] * share_of_stage
    return 100 * done / sum(weights[first:])


def may_read_details(job: Job, user: User) -> bool:
    """Whether the user may read the error and the report, which can quote an admin's file."""
    return not JOB_KINDS[job.kind].quotes_files or user.is_admin or job.owner_id == user.pk


def error_for(job: Job, user: User) -> tuple[str, str]:
    """Returns the job's error and that error's field, as far as the user may read them."""
    if job.error and not may_read_details(job, user):
        return "An admin can see the cause.", ""
    return job.error, job.error_field

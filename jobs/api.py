from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from accounts.access import SignedInRequest, check_role
from accounts.models import Role
from jobs import lifecycle
from jobs.models import Job
from jobs.status import error_for, progress_of
from jobs.views import job_under_control_of

router = Router(tags=["Jobs"])


class JobStatus(Schema):
    state: Job.State
    progress: float = Field(description="From 0 to 100.")
    error: str | None = Field(description="Why the job failed, or null.")
    field: str = Field("", description="The field that mends the error, if there is one.")

    @staticmethod
    def resolve_error(job: Job, context: dict[str, Any]) -> str | None:
        return error_for(job, context["request"].user)[0] or None

    @staticmethod
    def resolve_field(job: Job, context: dict[str, Any]) -> str:
        return error_for(job, context["request"].user)[1]

    @staticmethod
    def resolve_progress(job: Job) -> float:
        return progress_of(job)


@router.get("/jobs/{int:job_id}", response=JobStatus, exclude_defaults=True, url_name="job")
def read_job(request: SignedInRequest, job_id: int) -> Job:
    check_role(request.user, Role.RESEARCHER)
    return get_object_or_404(Job, pk=job_id)


@router.post(
    "/jobs/{int:job_id}/cancel", response=JobStatus, exclude_defaults=True, url_name="cancel-job"
)
def cancel_job(request: SignedInRequest, job_id: int) -> Job:
    check_role(request.user, Role.RESEARCHER)
    lifecycle.cancel(job_under_control_of(request.user, job_id).pk)
    return get_object_or_404(Job, pk=job_id)

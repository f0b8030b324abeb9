from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role, User
from common.labels import with_label
from common.paging import page_of
from common.reports import faults_of
from jobs import lifecycle
from jobs.models import Job
from jobs.status import error_for, may_read_details
from picturable.errors import Forbidden, Rejection

JOBS_PER_PAGE = 30


def job_under_control_of(user: User, pk: int) -> Job:
    job = get_object_or_404(Job, pk=pk)
    if not (user.is_admin or job.owner_id == user.pk):
        raise Forbidden("Only an admin, or the person who started a job, can stop or resume it.")
    return job


@requires(Role.RESEARCHER)
def job_list(request: SignedInRequest) -> HttpResponse:
    page = page_of(request, Job.objects.select_related("owner").order_by("-pk"), JOBS_PER_PAGE)
    context = {"page": page, "is_live": any(job.is_active for job in page)}
    return render(request, "jobs/list.html", context)


@requires(Role.RESEARCHER)
def job_detail(request: SignedInRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    if "wait" in request.GET and job.owner == request.user and job.result_url:
        if job.state == Job.State.DONE:
            messages.success(request, job.outcome)
            messages.warning(request, job.warning)
            return redirect(job.result_url)
        # Resuming cannot mend a field, so the person goes back to the form.
        if job.error_field:
            messages.error(request, job.labelled_error)
            return redirect(job.result_url)
    report = job.report if may_read_details(job, request.user) else None
    context = {"job": job, "error": with_label(*error_for(job, request.user)), "report": report}
    if report:
        context["faults"] = faults_of(Rejection(**row) for row in report["rejected"])
    return render(request, "jobs/detail.html", context)


@require_POST
@requires(Role.RESEARCHER)
def cancel(request: SignedInRequest, pk: int) -> HttpResponse:
    job = job_under_control_of(request.user, pk)
    lifecycle.cancel(job.pk)
    return redirect(job)


@require_POST
@requires(Role.RESEARCHER)
def resume(request: SignedInRequest, pk: int) -> HttpResponse:
    job = job_under_control_of(request.user, pk)
    lifecycle.resume(job.pk)
    return redirect(job)

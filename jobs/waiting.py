"""Requests that must answer with a job's result, without a thread that waits for it.

The view raises `Pending`, and the response is a 202 with a ticket. Whoever sends the same request
again with that ticket gets a 202 until the job is done, and then the view's answer. The front of
`serve` does that for its clients.
"""

from datetime import timedelta

from django.core import signing
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from common.middleware import refused
from jobs.models import Job
from picturable.errors import Conflict, NoWorker, Refusal
from picturable.tickets import TICKET_HEADER

TICKET_LIFETIME = timedelta(days=1)
NO_WORKER_MESSAGE = (
    "No worker has taken up the job. Start one with “picturable worker”, or see in the server's "
    "log whether the broker can be reached."
)


class Pending(Exception):
    def __init__(self, job: Job) -> None:
        self.job = job


def has_waited(request: HttpRequest) -> bool:
    """In a view, a ticket means that the request comes back after its job is done."""
    return TICKET_HEADER in request.headers


class WaitingMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if not has_waited(request):
            return None
        try:
            job = _job_of(request)
            if job.is_active and Job.objects.unattended().filter(pk=job.pk).exists():
                raise NoWorker(NO_WORKER_MESSAGE)
            if job.state == Job.State.CANCELLED:
                raise Conflict(f"The job “{job.title}” was cancelled.")
            if job.state == Job.State.FAILED:
                raise Refusal(job.error, field=job.error_field)
        except Refusal as refusal:
            return refused(request, refusal)
        return _accepted(request, job) if job.is_active else None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _accepted(request, error.job) if isinstance(error, Pending) else None


def _accepted(request: HttpRequest, job: Job) -> HttpResponse:
    ticket = signing.dumps(job.pk, salt=_salt_of(request))
    headers = {TICKET_HEADER: ticket, "Retry-After": "1", "Cache-Control": "no-store"}
    return JsonResponse({"job": job.pk}, status=202, headers=headers)


def _job_of(request: HttpRequest) -> Job:
    ticket = request.headers[TICKET_HEADER]
    try:
        pk = signing.loads(ticket, salt=_salt_of(request), max_age=TICKET_LIFETIME)
    except signing.BadSignature:
        raise Refusal("The ticket is not for this request, or is over a day old.") from None
    job = Job.objects.filter(pk=pk).first()
    if job is None:
        raise Conflict("The job that this request waited for has been deleted. Ask again.")
    return job


def _salt_of(request: HttpRequest) -> str:
    return f"ticket {request.method} {request.get_full_path()}"

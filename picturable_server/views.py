import logging

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.lanes import Lane, lane
from common.outages import DATABASE_ERRORS
from jobs.models import Job

logger = logging.getLogger(__name__)


@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
def home(request: SignedInRequest) -> HttpResponse:
    return redirect("try" if request.user.is_researcher else "my-work")


@lane(Lane.ANNOTATORS)
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DATABASE_ERRORS:
        return HttpResponse("The database cannot be reached.\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")


@lane(Lane.ANNOTATORS)
def full_health(request: HttpRequest) -> HttpResponse:
    """The front has checked the servers behind it before it calls this."""
    response = health(request)
    if response.status_code == 200 and Job.objects.unattended().exists():
        fault = "Jobs are waiting, and no worker takes them. A worker or the broker may be down."
        logger.warning("The health check fails. %s", fault)
        return HttpResponse(f"{fault}\n", "text/plain", status=503)
    return response

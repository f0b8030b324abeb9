"""Waiting for a job inside a request that must answer with its result."""

from time import sleep

from jobs.execution import run_next_step
from jobs.models import Job

POLL_SECONDS = 0.2


def wait_for(job: Job) -> None:
    """Returns when the job has ended. If no worker takes it up, this process does the work."""
    while active := Job.objects.active().filter(pk=job.pk).first():
        if active.waits_unusually_long:
            while run_next_step(job.pk):
                pass
        sleep(POLL_SECONDS)

"""Sends Picturable's only Celery message, which means "job N has an unclaimed step".

A worker that claims a step sends the next message, so a job has one message waiting however large
it is. A job therefore spreads over all idle workers, and takes turns with other jobs.
"""

import logging
from functools import partial

from django.db import transaction

from jobs.models import Job
from picturable.celery import app

TASK_NAME = "picturable.work_on_job"

logger = logging.getLogger(__name__)


def call_worker(job: Job) -> None:
    if not job.foreground:
        transaction.on_commit(partial(_send, job.pk, job.queue))


def _send(job_id: int, queue: str) -> None:
    try:
        # In a spawned process, Celery's current app is a copy that lacks the settings.
        app.send_task(TASK_NAME, args=[job_id], queue=queue)
    except Exception as error:  # Each broker transport raises its own exception classes.
        logger.warning("Job %s waits until the broker can be reached: %s", job_id, error)

import os
import socket
import warnings
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connection

from common import storage
from common.commands import PicturableCommand
from jobs import lifecycle
from jobs.execution import recovering
from jobs.queues import QUEUES
from picturable.celery import app
from picturable_server import supervisor


class Command(PicturableCommand):
    help = "Start Celery workers: one for short work, and one for training."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue", choices=QUEUES, help="take only short work, or only training (default: both)"
        )

    def handle(self, *args: Any, queue: str | None, **options: Any) -> None:
        storage.check()
        if queue:
            self.work(QUEUES[queue])
            return
        connection.close()
        with suppress(KeyboardInterrupt), supervisor.running(None, with_worker=True) as children:
            supervisor.watch(children)

    def work(self, queue: str) -> None:
        lifecycle.recover(just_started=True)
        connection.close()
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        # Celery warns against running as root and advises --uid. Being root is usual in a
        # container, and this command has no such option.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        worker = app.Worker(
            hostname=f"picturable-{os.getpid()}@{socket.gethostname()}",
            queues=[queue],
            concurrency=settings.PROCESSES,
            loglevel="WARNING",
            quiet=True,
            # Workers know of each other only through the database.
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        with recovering():
            worker.start()

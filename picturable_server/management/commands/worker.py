from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from common import storage
from common.commands import PicturableCommand
from jobs.queues import QUEUES
from picturable_server import supervisor


class Command(PicturableCommand):
    help = "Start Celery workers: some for short work, and some for training."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue", choices=QUEUES, help="take only short work, or only training (default: both)"
        )

    def handle(self, *args: Any, queue: str | None, **options: Any) -> None:
        storage.check()
        queues = [queue] if queue else QUEUES
        with suppress(KeyboardInterrupt), supervisor.running(None, queues) as children:
            supervisor.watch(children)

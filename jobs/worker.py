"""A Celery worker of one process, which takes one message at a time."""

import os
import signal
import socket

from celery.worker import state

from picturable.celery import app


def work(queue: str) -> None:
    """After SIGTERM, it ends its step and then returns."""
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    signal.signal(signal.SIGTERM, lambda *_: setattr(state, "should_stop", 0))
    app.WorkController(
        hostname=f"picturable-{os.getpid()}@{socket.gethostname()}",
        queues=[queue],
        pool_cls="solo",
        concurrency=1,
        # An event loop would acknowledge a message only once its step had ended.
        use_eventloop=False,
        # Workers know of each other only through the database.
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()

import signal
from contextlib import suppress
from typing import Any

from celery.platforms import set_pdeathsig  # type: ignore[attr-defined]


def post_worker_init(worker: object) -> None:
    # Ctrl-C reaches each web process twice: from the terminal, and then from Gunicorn's master.
    # If the second signal interrupts the handling of the first, the process hangs.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # An idle process with no time-out would never notice that its master has been killed.
    set_pdeathsig("SIGKILL")


def post_request(worker: object, request: object, environ: dict[str, Any], reply: object) -> None:
    # If a refused upload were left unread, the front would fail to send it, and miss the refusal.
    with suppress(OSError):
        while environ and environ["wsgi.input"].read(2**17):
            pass

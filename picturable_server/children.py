"""A process of `serve` or `worker`. It is forked, so it starts at once and shares loaded code.

macOS cannot fork safely. There this module is imported before Django is set up, so it cannot import
a model.
"""

import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import django
from celery.platforms import set_pdeathsig  # type: ignore[attr-defined]
from django.db import connections
from django.utils.module_loading import import_string

from picturable.errors import Refusal

CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "darwin" else "fork")


class Child:
    def __init__(self, name: str, function: str, *arguments: object, niceness: int = 0) -> None:
        self.name, self._call = name, (name, niceness, function, arguments)
        self.start()

    def start(self) -> None:
        # A forked child would share this process's connection.
        connections.close_all()
        self._process = CONTEXT.Process(target=_run, args=self._call)
        self._process.start()

    @property
    def exit_code(self) -> int | None:
        """The code is None while the process runs."""
        code: int | None = self._process.exitcode
        return code

    def send(self, stop_signal: signal.Signals) -> None:
        if self.exit_code is None:
            os.kill(self._process.pid, stop_signal)

    def wait(self, seconds: float | None = None) -> None:
        self._process.join(seconds)


def _run(name: str, niceness: int, function: str, arguments: tuple[object, ...]) -> None:
    # If the parent is killed outright, no orphan stays behind to hold the port.
    set_pdeathsig("SIGKILL")
    # A terminal signals every process, but the parent decides when its children stop.
    for from_terminal in (signal.SIGINT, signal.SIGHUP):
        signal.signal(from_terminal, signal.SIG_IGN)
    for from_parent in (signal.SIGTERM, signal.SIGQUIT):
        signal.signal(from_parent, signal.default_int_handler)
    os.nice(niceness)
    # Forks have their parent's command line, so only this name tells them apart in `top`.
    with suppress(OSError):
        Path("/proc/self/comm").write_text(name)
    try:
        django.setup()
        import_string(function)(*arguments)
    except Refusal as refusal:
        sys.exit(str(refusal))
    except KeyboardInterrupt:
        pass

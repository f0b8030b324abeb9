"""Supervises the web server and the workers, so that they start and stop together."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPException
from tempfile import TemporaryDirectory
from typing import Any

from celery.platforms import set_pdeathsig  # type: ignore[attr-defined]
from django.conf import settings

from jobs.queues import QUEUES
from picturable.celery import prepare_embedded_broker
from picturable.errors import Refusal
from picturable_server.web import limits, servers

STOP_GRACE_SECONDS = 10
POLL_SECONDS = 0.2
RESTART_SECONDS = 2

logger = logging.getLogger(__name__)


class Child:
    def __init__(self, module: str, *arguments: str, niceness: int = 0, **options: Any) -> None:
        # -P keeps a user's own `jobs.py` or `corpus/` in the current folder from shadowing ours.
        command = [sys.executable, "-P", "-m", module, *arguments]

        def prepare() -> None:
            # If this process is killed outright, no orphan stays behind to hold the port.
            set_pdeathsig("SIGKILL")
            os.nice(niceness)

        self._start = partial(subprocess.Popen[bytes], command, preexec_fn=prepare, **options)
        self.process = self._start()

    def restart(self) -> None:
        self.process = self._start()


Children = dict[str, Child]


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise Refusal(
            f"Cannot listen on {host}:{port}: {error}. Choose another port with --port, "
            "or with “make run PORT=8001”."
        ) from error


@contextmanager
def running(listener: socket.socket | None, *, with_worker: bool) -> Iterator[Children]:
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.default_int_handler)
    prepare_embedded_broker()
    children: Children = {}
    with TemporaryDirectory(prefix="picturable-") as sockets, ExitStack() as stack:
        stack.callback(_stop, children)
        if listener:
            _start_web_servers(children, listener, sockets)
        # Each queue has its own worker, or training could occupy every process for hours.
        for queue in QUEUES if with_worker else ():
            # A worker logs to standard error. Its standard output has only messages about Ctrl-C.
            worker = Child(
                "picturable",
                "worker",
                f"--queue={queue}",
                niceness=servers.BACKGROUND_NICENESS if listener else 0,
                stdout=subprocess.DEVNULL,
            )
            children[f"{queue} worker"] = worker
        yield children


def wait_until_ready(listener: socket.socket, children: Children) -> None:
    host, port, *_ = listener.getsockname()
    while True:
        _check_alive(children)
        connection = HTTPConnection(host, port, timeout=2)
        try:
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            if connection.getresponse().status == 200:
                return
        except (OSError, HTTPException):
            pass
        finally:
            connection.close()
        time.sleep(POLL_SECONDS)


def watch(children: Children) -> None:
    """Restarts any child process that ends, until this process is interrupted.

    A full disk can end a worker, and that should not stop people's work.
    """
    while True:
        time.sleep(RESTART_SECONDS)
        for name, child in children.items():
            if (code := child.process.poll()) is not None:
                logger.warning("The %s stopped with exit code %s. Starting it again.", name, code)
                child.restart()


def _start_web_servers(children: Children, listener: socket.socket, folder: str) -> None:
    paths = {server: f"{folder}/{server.name}" for server in (servers.PAGES, servers.MODELS)}
    children["web server"] = _gunicorn(
        f"fd://{listener.fileno()}",
        "picturable_server.web.front:runner",
        "--worker-class=aiohttp.GunicornWebWorker",
        f"--workers={min(settings.PROCESSES, limits.MAX_FRONT_PROCESSES)}",
        env=os.environ | {server.socket_variable: path for server, path in paths.items()},
        pass_fds=[listener.fileno()],
    )
    for server, path in paths.items():
        children[f"server of {server.name}"] = _gunicorn(
            f"unix:{path}",
            server.application,
            f"--workers={server.processes}",
            f"--threads={server.threads}",
            # A request may rightly take minutes, as when it freezes a large campaign.
            "--timeout=0",
            niceness=server.niceness,
        )


def _gunicorn(address: str, *arguments: str, **options: Any) -> Child:
    return Child(
        "gunicorn",
        *arguments,
        f"--bind={address}",
        "--config=python:picturable_server.web.gunicorn_hooks",
        "--graceful-timeout=8",
        "--log-level=warning",
        "--no-control-socket",
        "--preload",
        cwd=settings.HOME,
        **options,
    )


def _check_alive(children: Children) -> None:
    for name, child in children.items():
        if child.process.poll() is not None:
            raise Refusal(f"The {name} stopped with exit code {child.process.returncode}.")


def _stop(children: Children) -> None:
    """Stops the child processes with SIGTERM, then SIGQUIT, then SIGKILL.

    A step that is cut short is run again at the next start.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for stop_signal in (signal.SIGTERM, signal.SIGQUIT, signal.SIGKILL):
        for child in children.values():
            child.process.send_signal(stop_signal)
        deadline = time.monotonic() + STOP_GRACE_SECONDS
        while time.monotonic() < deadline:
            if all(child.process.poll() is not None for child in children.values()):
                return
            time.sleep(POLL_SECONDS / 4)

"""Supervises the web server and the workers, so that they start and stop together."""

import gc
import logging
import signal
import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection, HTTPException
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import connection
from django.urls import reverse

from common.outages import DATABASE_ERRORS
from jobs import lifecycle
from jobs.queues import QUEUES
from picturable.celery import prepare_embedded_broker
from picturable.errors import Refusal
from picturable.text.keys import key
from picturable_server.children import Child
from picturable_server.web import limits, servers

STOP_GRACE_SECONDS = 10
POLL_SECONDS = 0.05
RESTART_SECONDS = 2
RECOVERY_SECONDS = lifecycle.SILENCE.total_seconds() / 3

logger = logging.getLogger(__name__)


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


def run_apart(name: str, function: str) -> None:
    """Calls a function in a child, so that the models it loads do not stay in this process."""
    _on_stop_signals(signal.default_int_handler)
    child = Child(name, function)
    try:
        child.wait()
    except KeyboardInterrupt:
        _stop([child])
        raise
    if child.exit_code:
        raise Refusal(f"The {name} stopped with exit code {child.exit_code}.")


@contextmanager
def running(listener: socket.socket | None, queues: Iterable[str]) -> Iterator[list[Child]]:
    _on_stop_signals(signal.default_int_handler)
    prepare_embedded_broker(QUEUES.values())
    _load_what_children_share()
    children: list[Child] = []
    with TemporaryDirectory(prefix="picturable-") as sockets, ExitStack() as stack:
        stack.callback(_stop, children)
        if listener:
            children += _web_servers(listener, sockets)
        niceness = servers.BACKGROUND_NICENESS if listener else 0
        # Each queue has its own workers, or training could occupy every process for hours.
        children += (
            Child(f"{queue} worker", "jobs.worker.work", QUEUES[queue], niceness=niceness)
            for queue in queues
            for _ in range(settings.PROCESSES)
        )
        yield children


def wait_until_ready(listener: socket.socket, children: list[Child]) -> None:
    host, port, *_ = listener.getsockname()
    while True:
        for child in children:
            if child.exit_code is not None:
                raise Refusal(f"The {child.name} stopped with exit code {child.exit_code}.")
        probe = HTTPConnection(host, port, timeout=2)
        try:
            probe.request("GET", "/healthz", headers={"Host": "localhost"})
            if probe.getresponse().status == 200:
                return
        except (OSError, HTTPException):
            pass
        finally:
            probe.close()
        time.sleep(POLL_SECONDS)


def watch(children: list[Child]) -> None:
    """Restarts any child that ends, and recovers jobs, until this process is interrupted.

    A full disk can end a worker, and that should not stop people's work. No thread does any of
    this, as a fork would inherit the locks that the thread holds.
    """
    _recover(just_started=True)
    recovered_at = time.monotonic()
    while True:
        time.sleep(min(RESTART_SECONDS, RECOVERY_SECONDS))
        for child in children:
            if (code := child.exit_code) is not None:
                logger.warning(
                    "The %s stopped with exit code %s. Starting it again.", child.name, code
                )
                child.start()
        if time.monotonic() - recovered_at >= RECOVERY_SECONDS:
            _recover()
            recovered_at = time.monotonic()


def _recover(*, just_started: bool = False) -> None:
    try:
        lifecycle.recover(just_started=just_started)
    except DATABASE_ERRORS as error:
        logger.warning("The database did not answer: %s", error)
    finally:
        connection.close()


def _load_what_children_share() -> None:
    """Loads the views and the tables of lemmas, so that no visitor waits for them."""
    reverse("home")
    key("pictures")
    # A garbage collection would write to these objects, and so copy them into each child.
    gc.freeze()


def _web_servers(listener: socket.socket, folder: str) -> Iterator[Child]:
    for lane, server in servers.SERVERS.items():
        function = "picturable_server.web.servers.serve"
        yield Child(f"{server.name} server", function, lane, folder, niceness=server.niceness)
    for _ in range(min(settings.PROCESSES, limits.MAX_FRONT_PROCESSES)):
        yield Child("front", "picturable_server.web.front.serve", listener, folder)


def _on_stop_signals(handler: Any) -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, handler)


def _stop(children: list[Child]) -> None:
    """Stops the child processes with SIGTERM, then SIGQUIT, then SIGKILL.

    A step that is cut short is run again at the next start.
    """
    _on_stop_signals(signal.SIG_IGN)
    for stop_signal in (signal.SIGTERM, signal.SIGQUIT, signal.SIGKILL):
        for child in children:
            child.send(stop_signal)
        deadline = time.monotonic() + STOP_GRACE_SECONDS
        for child in children:
            child.wait(max(deadline - time.monotonic(), 0))

"""A throw-away installation, driven from outside as a user would. The system tests use it too."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.parse import urlsplit
from uuid import uuid4

import psutil
import psycopg2

T = TypeVar("T")

EXECUTABLE = Path(sys.executable).with_name("picturable")


class Installation:
    def __init__(self, folder: Path, environment: dict[str, str], executable: Path) -> None:
        self.folder = folder
        self.url = ""
        self.server: subprocess.Popen[bytes] | None = None
        self._executable = executable
        self.environment = {**os.environ, "PICTURABLE_HOME": str(folder / "home"), **environment}

    @property
    def broker_url(self) -> str:
        embedded = f"sqla+sqlite:///{self.environment['PICTURABLE_HOME']}/broker.sqlite3"
        return self.environment.get("CELERY_BROKER_URL") or embedded

    def start(self, *arguments: object, **options: Any) -> "subprocess.Popen[bytes]":
        """Starts a command in a process group of its own, as a terminal would."""
        return subprocess.Popen(
            [self._executable, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            start_new_session=True,
            preexec_fn=_heed_the_keyboard,
            **options,
        )

    def run(self, *arguments: object) -> str:
        command = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = command.communicate()
        if command.returncode:
            raise RuntimeError(errors.decode())
        return output.decode()

    def tokens(self, *names: str, role: str = "annotator") -> list[str]:
        added = json.loads(self.run("user", "add", *names, "--role", role, "--format", "json"))
        return [user["token"] for user in added]

    def export(self, *arguments: str) -> list[Any]:
        return [json.loads(line) for line in self.run("export", *arguments).split("\n") if line]

    @property
    def log(self) -> str:
        return (self.folder / "serve.log").read_text()

    def serve(self, *options: str) -> None:
        """Returns once it is ready. A restart takes the same port."""
        port = urlsplit(self.url).port or free_port()
        with (self.folder / "serve.log").open("w") as log:
            server = self.start("serve", "--port", port, *options, stdout=log, stderr=log)
        self.server = server
        wait_for(lambda: "Ctrl-C" in self.log or server.poll() is not None)
        if server.poll() is not None:
            raise RuntimeError(self.log)
        self.url = f"http://127.0.0.1:{port}"

    def children(self, *names: str) -> list[psutil.Process]:
        """Returns the processes of `serve`, or those with a word of `names` in their name."""
        assert self.server
        family = psutil.Process(self.server.pid).children(recursive=True)
        return [one for one in family if not names or {*names} & {*one.name().split()}]

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        if self.server:
            with suppress(ProcessLookupError):
                os.killpg(self.server.pid, how)
            self.server.wait(60)


def _heed_the_keyboard() -> None:
    """A shell starts background jobs with these signals ignored, and children inherit that."""
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


def peak_megabytes(site: Installation) -> dict[str, int]:
    """Returns the most memory that a process of each name has held."""
    peaks: dict[str, int] = {}
    for process in site.children():
        status = Path(f"/proc/{process.pid}/status").read_text()
        megabytes = int(status.split("VmHWM:")[1].split()[0]) // 1000
        peaks[process.name()] = max(peaks.get(process.name(), 0), megabytes)
    return peaks


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for(condition: Callable[[], T | None], seconds: float = 180) -> T:
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} seconds.")
        time.sleep(0.1)
    return outcome


@contextmanager
def installation(
    executable: Path = EXECUTABLE,
    environment: dict[str, str] | None = None,
    kind: type[Installation] = Installation,
    template: str = "template1",
) -> Iterator[Installation]:
    """Where DATABASE_URL is set, it gets a database of its own on that server, unless given one."""
    with TemporaryDirectory(prefix="picturable-") as folder, _own_database(template) as database:
        site = kind(Path(folder), database | (environment or {}), executable)
        try:
            yield site
        finally:
            site.stop()


@contextmanager
def _own_database(template: str) -> Iterator[dict[str, str]]:
    server = os.environ.get("DATABASE_URL")
    if not server:
        yield {}
        return
    name = f"picturable_{uuid4().hex}"
    _execute(server, f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield {"DATABASE_URL": urlsplit(server)._replace(path=f"/{name}").geturl()}
    finally:
        _execute(server, f"DROP DATABASE {name} WITH (FORCE)")


def _execute(server: str, statement: str) -> None:
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        connection.cursor().execute(statement)

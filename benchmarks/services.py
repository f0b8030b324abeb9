"""Throw-away servers on loopback, which can be killed and started again. Tests use them too.

python -m benchmarks.services COMMAND...

runs a command with DATABASE_URL and CELERY_BROKER_URL set to a PostgreSQL and a Redis of its own.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg2

from benchmarks.installation import free_port, wait_for

# Debian has no MinIO, so `.ci/conda.py` installs it under the Python environment's prefix.
MINIO = shutil.which("minio") or shutil.which("minio", path=Path(sys.prefix, "conda/minio/bin"))
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)


class Service:
    environment: dict[str, str]
    """The environment variables that make an installation use this service."""
    KILLED_BY = signal.SIGKILL

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self._command: Sequence[object] = ()
        self._options: dict[str, Any] = {"cwd": folder}
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Starts the service, and returns once it accepts connections."""
        command = list(map(str, self._command))
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, stdout=quiet, stderr=quiet, **self._options)
        self._process = process
        wait_for(lambda: process.poll() is not None or self._answers())
        if process.poll() is not None:
            raise RuntimeError(f"{command} ended with {process.returncode}.")

    def kill(self) -> None:
        """Kills the service without giving it a chance to save anything."""
        if self._process:
            self._process.send_signal(self.KILLED_BY)
            self._process.wait()

    def _answers(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


class Postgres(Service):
    # SIGQUIT is as abrupt as a crash, but also ends the server's other processes.
    KILLED_BY = signal.SIGQUIT

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        assert POSTGRES, "PostgreSQL is not installed."
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "postgres")
            self._options["user"] = "postgres"
        arguments = "-D data -U picturable --auth trust -E UTF8 --locale C.UTF-8 --no-sync"
        subprocess.check_output([POSTGRES / "initdb", *arguments.split()], **self._options)
        listening = ["-h", "127.0.0.1", "-p", self.port, "-k", ""]
        self._command = [POSTGRES / "postgres", "-D", "data", *listening]
        self.environment = {"DATABASE_URL": f"postgres://picturable@127.0.0.1:{self.port}/postgres"}

    def _answers(self) -> bool:
        url = self.environment["DATABASE_URL"]
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(url)):
            return True
        return False


class Redis(Service):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        self.environment = {"CELERY_BROKER_URL": f"redis://127.0.0.1:{self.port}/0"}


class Minio(Service):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        (folder / "data" / "bucket").mkdir(parents=True)
        self._command = [MINIO, "server", "data", "--address", f"127.0.0.1:{self.port}"]
        self._command += ["--certs-dir", "certificates"]
        user, password = "picturable", secrets.token_hex()
        self._options["env"] = {
            "HOME": str(folder),
            "MINIO_ROOT_USER": user,
            "MINIO_ROOT_PASSWORD": password,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
        }
        self.environment = {
            "PICTURABLE_STORAGE": "s3://bucket/study",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": user,
            "AWS_SECRET_ACCESS_KEY": password,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@contextmanager
def running(kind: type[Service], within: Path | None = None) -> Iterator[Service]:
    with TemporaryDirectory(prefix="picturable-", dir=within) as folder:
        service = kind(Path(folder))
        try:
            service.start()
            yield service
        finally:
            service.kill()


if __name__ == "__main__":
    with running(Postgres) as postgres, running(Redis) as redis:
        environment = os.environ | postgres.environment | redis.environment
        sys.exit(subprocess.call(sys.argv[1:], env=environment))

"""Installations for tests, whose commands skip the seconds that Python takes to start.

They fork a process that has already loaded the libraries, and call the command's `main` there. The
tests of starting and stopping use the real executable, with `is_forked=False`.
"""

import atexit
import multiprocessing
import os
import signal
import sys
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from filelock import FileLock

from benchmarks import installation as real
from picturable import cli

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.preloaded"])
# The processes of one test run share this folder.
SCRATCH_VARIABLE = "PICTURABLE_TEST_SCRATCH"


class Fork(FORKS.Process):
    """It has the methods of `subprocess.Popen` that tests use."""

    def poll(self):
        return self.exitcode

    def wait(self, seconds=None):
        self.join(seconds)
        return self.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)


class ForkingInstallation(real.Installation):
    def start(self, *arguments, stdout=None, stderr=None):
        files = [stream and stream.name for stream in (stdout, stderr)]
        setting = (self.folder, self.environment, files)
        command = Fork(target=_run_command, args=[list(map(str, arguments)), *setting])
        command.start()
        return command

    def run(self, *arguments):
        with TemporaryDirectory() as scratch:
            output, errors = Path(scratch, "output"), Path(scratch, "errors")
            with output.open("w") as stdout, errors.open("w") as stderr:
                command = self.start(*arguments, stdout=stdout, stderr=stderr)
            try:
                command.join()
            finally:
                command.kill()
            if command.exitcode:
                raise RuntimeError(errors.read_bytes().decode())
            return output.read_bytes().decode()


def _run_command(arguments, folder, environment, files):
    os.setsid()
    for path, stream in zip(files, (sys.stdout, sys.stderr), strict=True):
        if path:
            os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path += filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = ["picturable", *arguments]
    cli.main()


@contextmanager
def installation(environment=None, *, migrated=True, is_forked=True):
    """With `migrated`, the database starts as a copy of one that has its tables already."""
    environment = {"PICTURABLE_PROCESSES": "1"} | (environment or {})
    is_shared_server = os.environ.get("DATABASE_URL") and "DATABASE_URL" not in environment
    template = _migrated_template() if migrated and is_shared_server else "template1"
    kind = ForkingInstallation if is_forked else real.Installation
    with real.installation(environment=environment, kind=kind, template=template) as site:
        if migrated and not site.environment.get("DATABASE_URL"):
            home = Path(site.environment["PICTURABLE_HOME"])
            home.mkdir(mode=0o700)
            (home / "picturable.sqlite3").write_bytes(empty_database())
        try:
            yield site
        finally:
            # An orderly stop takes seconds, and has a test of its own.
            site.stop(signal.SIGKILL)


def empty_database():
    """Returns an SQLite database that has its tables. Only one process of a run migrates it."""
    file = Path(os.environ[SCRATCH_VARIABLE], "empty.sqlite3")
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            with installation({"DATABASE_URL": ""}, migrated=False) as site:
                site.run("migrate", "--skip-checks")
                file.write_bytes((site.folder / "home/picturable.sqlite3").read_bytes())
    return file.read_bytes()


@cache
def _migrated_template():
    """Returns the name of a PostgreSQL database that lasts as long as this process."""
    stack = ExitStack()
    atexit.register(stack.close)
    site = stack.enter_context(installation(migrated=False))
    site.run("migrate", "--skip-checks")
    return urlsplit(site.environment["DATABASE_URL"]).path.lstrip("/")

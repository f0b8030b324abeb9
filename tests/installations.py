"""Installations for tests, whose short commands skip the seconds that Python takes to start.

`run` forks a process that has already loaded the libraries, and calls the command's `main` there.
Servers and workers, and whatever a test starts with `start`, are the real executable.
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

from benchmarks import installation as real
from picturable import cli

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.preloaded"])


class ForkingInstallation(real.Installation):
    def run(self, *arguments):
        with TemporaryDirectory() as scratch:
            output, errors = Path(scratch, "output"), Path(scratch, "errors")
            setting = (self.folder, self.environment, output, errors)
            command = FORKS.Process(target=_run_command, args=[list(map(str, arguments)), *setting])
            command.start()
            try:
                command.join()
            finally:
                command.kill()
            if command.exitcode:
                raise RuntimeError(errors.read_bytes().decode())
            return output.read_bytes().decode()


def _run_command(arguments, folder, environment, output, errors):
    for path, stream in [(output, sys.stdout), (errors, sys.stderr)]:
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path += filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = ["picturable", *arguments]
    cli.main()


@contextmanager
def installation(environment=None, *, migrated=True):
    """With `migrated`, the database starts as a copy of one that has its tables already."""
    environment = {"PICTURABLE_PROCESSES": "1"} | (environment or {})
    is_shared_server = os.environ.get("DATABASE_URL") and "DATABASE_URL" not in environment
    template = _migrated_template() if migrated and is_shared_server else "template1"
    with real.installation(
        environment=environment, kind=ForkingInstallation, template=template
    ) as site:
        if migrated and not site.environment.get("DATABASE_URL"):
            home = Path(site.environment["PICTURABLE_HOME"])
            home.mkdir(mode=0o700)
            (home / "picturable.sqlite3").write_bytes(_empty_database())
        try:
            yield site
        finally:
            # An orderly stop takes seconds, and has a test of its own.
            site.stop(signal.SIGKILL)


@cache
def _empty_database():
    with installation({"DATABASE_URL": ""}, migrated=False) as site:
        site.run("migrate", "--skip-checks")
        return (site.folder / "home/picturable.sqlite3").read_bytes()


@cache
def _migrated_template():
    """Returns the name of a PostgreSQL database that lasts as long as this process."""
    stack = ExitStack()
    atexit.register(stack.close)
    site = stack.enter_context(installation(migrated=False))
    site.run("migrate", "--skip-checks")
    return urlsplit(site.environment["DATABASE_URL"]).path.lstrip("/")

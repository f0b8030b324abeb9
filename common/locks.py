"""Locks that hold across an installation's processes, and end with the process that holds them."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from common.outages import DATABASE_ERRORS
from picturable.errors import Conflict

POLL_SECONDS = 0.1
REQUEST_WAIT_SECONDS = 3


@contextmanager
def exclusive(name: str, seconds: float = float("inf")) -> Iterator[None]:
    """Raises TimeoutError after `seconds`. PostgreSQL's installations may span several hosts."""
    digest = hashlib.sha256(name.encode()).digest()[:8]
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / "locks" / digest.hex(), seconds, poll_interval=POLL_SECONDS):
            yield
        return
    number, deadline = int.from_bytes(digest, signed=True), time.monotonic() + seconds
    while not _ask("SELECT pg_try_advisory_lock(%s)", number):
        if time.monotonic() > deadline:
            raise Timeout(name)
        time.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        # A connection that is lost has given up its locks.
        with suppress(*DATABASE_ERRORS):
            _ask("SELECT pg_advisory_unlock(%s)", number)


def stored_files() -> AbstractContextManager[None]:
    """A backup holds this, and so does whoever deletes a file that the backup may still need."""
    return exclusive("stored files")


@contextmanager
def stored_files_in_request() -> Iterator[None]:
    """For a request, which cannot wait until a backup ends."""
    try:
        with exclusive("stored files", REQUEST_WAIT_SECONDS):
            yield
    except Timeout:
        raise Conflict("A backup or another deletion is under way. Try again after it.") from None


def _ask(statement: str, number: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(statement, [number])
        return bool(cursor.fetchone()[0])

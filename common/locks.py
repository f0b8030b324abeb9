"""Locks shared by an installation's processes. A lock is released when its process ends."""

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
    """Holds the named lock, or raises TimeoutError after waiting for `seconds`.

    SQLite uses a file lock. PostgreSQL uses an advisory lock, because such an installation may span
    several hosts.
    """
    digest = hashlib.sha256(name.encode()).digest()[:8]
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / "locks" / digest.hex(), seconds, poll_interval=POLL_SECONDS):
            yield
        return
    lock_id, deadline = int.from_bytes(digest, signed=True), time.monotonic() + seconds
    while not _call_lock_function("SELECT pg_try_advisory_lock(%s)", lock_id):
        if time.monotonic() > deadline:
            raise Timeout(name)
        time.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        # If the connection was lost, PostgreSQL has already released its locks.
        with suppress(*DATABASE_ERRORS):
            _call_lock_function("SELECT pg_advisory_unlock(%s)", lock_id)


def stored_files() -> AbstractContextManager[None]:
    """The lock held by a backup, and by any code that deletes a file which a backup may need."""
    return exclusive("stored files")


@contextmanager
def stored_files_in_request() -> Iterator[None]:
    """Holds the `stored_files` lock, but gives up soon: a request cannot wait for a backup."""
    try:
        with exclusive("stored files", REQUEST_WAIT_SECONDS):
            yield
    except Timeout:
        raise Conflict("A backup or another deletion is under way. Try again after it.") from None


def _call_lock_function(statement: str, lock_id: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(statement, [lock_id])
        return bool(cursor.fetchone()[0])

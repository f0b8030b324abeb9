"""Transactions for which an annotator waits."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

from django.db import OperationalError, connection, transaction


@contextmanager
def prompt_transaction() -> Iterator[None]:
    """The same as `transaction.atomic`, but on SQLite it tries for the lock every millisecond.

    SQLite itself pauses for longer and longer, and so sleeps through the gaps that a job leaves.
    """
    with ExitStack() as stack:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            _begin_promptly(stack)
        else:
            stack.enter_context(transaction.atomic())
        yield


def _begin_promptly(stack: ExitStack) -> None:
    seconds = connection.settings_dict["OPTIONS"]["timeout"]
    deadline = monotonic() + seconds
    connection.ensure_connection()
    database = connection.connection
    database.execute("PRAGMA busy_timeout = 1")
    try:
        while True:
            try:
                stack.enter_context(transaction.atomic())
                return
            except OperationalError as error:
                if "locked" not in str(error) or monotonic() > deadline:
                    raise
    finally:
        database.execute(f"PRAGMA busy_timeout = {1000 * seconds}")

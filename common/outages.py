"""Outages: failures of the database, the disk or the file storage.

An outage is temporary, and is caused neither by a bug nor by the user's input.
"""

import errno

from botocore.exceptions import BotoCoreError, ClientError
from django.db import InterfaceError, OperationalError

DATABASE_ERRORS = (OperationalError, InterfaceError)


class StorageOutage(Exception):
    """A stored file could not be read because the storage failed, not because the file is bad."""


def cause_of(error: BaseException) -> str | None:
    """Describes an outage for whoever runs the installation. Returns None for any other error."""
    if isinstance(error, DATABASE_ERRORS):
        return f"The database cannot be used: {error}".strip()
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full."
    if isinstance(error, BotoCoreError | ClientError | StorageOutage):
        return f"The file storage cannot be used: {error}"
    # boto3 wraps botocore's errors in exception classes of its own.
    wrapped = error.__cause__ or error.__context__
    return cause_of(wrapped) if isinstance(wrapped, BotoCoreError | ClientError) else None

"""Failures of what Picturable stands on. They are neither bugs nor the user's input, and pass."""

import errno

from botocore.exceptions import BotoCoreError, ClientError
from django.db import InterfaceError, OperationalError

DATABASE_ERRORS = (OperationalError, InterfaceError)


class StorageOutage(Exception):
    """A stored file could not be read, through no fault of its own."""


def cause_of(error: BaseException) -> str | None:
    """A sentence for whoever runs the installation, or None if the error is no outage."""
    if isinstance(error, DATABASE_ERRORS):
        return f"The database cannot be used: {error}".strip()
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full."
    if isinstance(error, BotoCoreError | ClientError | StorageOutage):
        return f"The file storage cannot be used: {error}"
    # boto3 wraps these in errors of its own.
    wrapped = error.__cause__ or error.__context__
    return cause_of(wrapped) if isinstance(wrapped, BotoCoreError | ClientError) else None

"""Failures of what Picturable stands on. They are neither bugs nor the user's input, and pass."""

import errno

from botocore.exceptions import BotoCoreError, ClientError
from django.db import InterfaceError, OperationalError

DATABASE_ERRORS = (OperationalError, InterfaceError)


def cause_of(error: BaseException) -> str | None:
    """A sentence for whoever runs the installation, or None if the error is no outage."""
    if isinstance(error, DATABASE_ERRORS):
        return f"The database cannot be used: {error}".strip()
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full."
    if isinstance(error, BotoCoreError | ClientError):
        return f"The file storage cannot be used: {error}"
    # boto3 and smart_open wrap these in errors of their own.
    wrapped = error.__cause__ or error.__context__
    return cause_of(wrapped) if isinstance(wrapped, BotoCoreError | ClientError) else None

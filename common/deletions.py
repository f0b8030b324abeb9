"""Deleting in steps, and recognising the errors of code that lost a race with a deletion."""

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError

from picturable.errors import Conflict

ROWS_PER_STEP = 100


def name_meanwhile(pk: int) -> str:
    """The name of a dataset or a campaign while a job deletes it."""
    return f"being-deleted-{pk}"


def conflict_behind(error: Exception) -> Conflict | None:
    """Returns a conflict if the error says that a row has gone since it was read."""
    lacks_target = isinstance(error, IntegrityError) and "foreign key" in str(error).lower()
    if lacks_target or isinstance(error, ObjectDoesNotExist):
        return Conflict("Something that this needs has just been deleted.")
    return None

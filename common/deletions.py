"""Deleting in steps, and recognising the errors of code that lost a race with a deletion."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError, models
from django.utils.translation import gettext as _

from picturable.errors import Conflict

ROWS_PER_STEP = 100


def name_meanwhile(pk: int) -> str:
    """The name of a dataset or a campaign while a job deletes it."""
    return f"being-deleted-{pk}"


@contextmanager
def conflict_if_deleted(*rows: models.Model) -> Iterator[None]:
    """Raises `Conflict` if the block fails because someone has deleted one of the rows.

    While the rows exist, a missing row or a broken constraint is a bug, and is raised as it is.
    This must enclose the transaction, because foreign keys are checked when that commits.
    """
    try:
        yield
    except (ObjectDoesNotExist, IntegrityError) as error:
        for row in rows:
            if not type(row)._base_manager.filter(pk=row.pk).exists():
                message = _("The %(thing)s has just been deleted.")
                raise Conflict(message % {"thing": row._meta.verbose_name}) from error
        raise

"""Reading a row with plain SQL, where the ORM would take a quarter of a request's time."""

from functools import cache
from typing import TypeVar

from django.db import connection, models

M = TypeVar("M", bound=models.Model)

NEED_CONVERTING = (models.DateField, models.DecimalField, models.JSONField)


def first_where(model: type[M], condition: str, *values: str) -> M | None:
    """Returns a row whose dates, decimals and JSON are deferred, as `QuerySet.defer` does it."""
    names, select = _select_from(model)
    with connection.cursor() as cursor:
        cursor.execute(f"{select} WHERE {condition}", values)
        row = cursor.fetchone()
    return model.from_db(connection.alias, names, row) if row else None


@cache
def _select_from(model: type[models.Model]) -> tuple[list[str], str]:
    fields = model._meta.concrete_fields
    names = [field.attname for field in fields if not isinstance(field, NEED_CONVERTING)]
    columns = ", ".join(map(connection.ops.quote_name, names))
    return names, f"SELECT {columns} FROM {model._meta.db_table}"

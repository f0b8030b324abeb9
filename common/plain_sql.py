"""Running SQL without the ORM, for the few requests whose speed annotators feel."""

import re
from datetime import datetime
from functools import cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from django.db import connection, models
from django.db.backends.utils import CursorWrapper

M = TypeVar("M", bound=models.Model)

NEED_CONVERTING = (models.DateField, models.DecimalField, models.JSONField)
_PARAMETER = re.compile(r"%\((\w+)\)s")

# For each open connection to PostgreSQL, the call that runs each statement that it has prepared.
_prepared = WeakKeyDictionary[Any, dict[str, str]]()


def run(statement: str, **values: Any) -> list[Any]:
    """Returns the rows of a statement, which must be one of a fixed few."""
    for name, value in values.items():
        if isinstance(value, datetime):
            values[name] = connection.ops.adapt_datetimefield_value(value)
    with connection.cursor() as cursor:
        is_postgresql = cursor.db.vendor == "postgresql"
        cursor.execute(_call_of(statement, cursor) if is_postgresql else statement, values)
        return list(cursor.fetchall())


def first_where(model: type[M], condition: str, **values: Any) -> M | None:
    """Returns a row whose dates, decimals and JSON are deferred, as `QuerySet.defer` does it."""
    names, select = _select_from(model)
    rows = run(f"{select} WHERE {condition}", **values)
    return model.from_db(connection.alias, names, rows[0]) if rows else None


def _call_of(statement: str, cursor: CursorWrapper) -> str:
    """Prepares the statement once, as PostgreSQL takes longer to plan it than to run it."""
    calls = _prepared.setdefault(cursor.db.connection, {})
    if statement not in calls:
        name, parameters = (
            f"picturable_{len(calls)}",
            list(dict.fromkeys(_PARAMETER.findall(statement))),
        )
        numbered = _PARAMETER.sub(lambda found: f"${parameters.index(found[1]) + 1}", statement)
        cursor.execute(f"PREPARE {name} AS {numbered}")
        calls[statement] = f"EXECUTE {name}({', '.join(f'%({key})s' for key in parameters)})"
    return calls[statement]


@cache
def _select_from(model: type[models.Model]) -> tuple[list[str], str]:
    fields = model._meta.concrete_fields
    names = [field.attname for field in fields if not isinstance(field, NEED_CONVERTING)]
    columns = ", ".join(map(connection.ops.quote_name, names))
    return names, f"SELECT {columns} FROM {model._meta.db_table}"

"""Results of queries that read a whole table, kept in this process's memory.

The caller gives a `state` that changes whenever the result would, so nothing has to expire.
"""

from collections.abc import Callable
from hashlib import sha256
from typing import Any, TypeVar, cast

from django.core.cache import cache
from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet

T = TypeVar("T")


def count(rows: QuerySet[Any, Any], state: object) -> int:
    return _once(QuerySet.count, rows, state)


def listed(rows: QuerySet[Any, T], state: object) -> list[T]:
    return _once(list, rows, state)


def _once(read: Callable[[QuerySet[Any, Any]], T], rows: QuerySet[Any, Any], state: object) -> T:
    try:
        recipe = read.__name__, rows.query.sql_with_params(), state
    except EmptyResultSet:
        return read(rows)
    key = sha256(ascii(recipe).encode()).hexdigest()
    return cast(T, cache.get_or_set(key, lambda: read(rows), timeout=None))

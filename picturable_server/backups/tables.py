"""Dumping and loading rows as JSON, under the schema of a given set of migrations."""

import json
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, DateField, Model

from corpus.models import Picture
from picturable.batches import batched

Migration = tuple[str, str]
ModelClass = type[Model]

# Django fills these apps' tables by itself, and no table of ours refers to them.
GENERATED_APPS = ("auth", "contenttypes")
ROWS_PER_BATCH = 500


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def unknown_among(migrations: Collection[Migration]) -> list[Migration]:
    return sorted(set(migrations) - MigrationLoader(None).graph.nodes.keys())


def tables_under(migrations: Collection[Migration]) -> list[ModelClass]:
    """Returns Django's historical models, as the given migrations define them."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    return [model for model in apps.get_models() if model._meta.app_label not in GENERATED_APPS]


def are_empty(tables: Iterable[ModelClass]) -> bool:
    return not any(table._base_manager.exists() for table in tables)


def picture_digests() -> set[str]:
    return set(Picture.objects.values_list("pk", flat=True))


@contextmanager
def snapshot() -> Iterator[None]:
    """Makes all queries in the block see one state of the database, without blocking writers."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            _execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    # `transaction.atomic` is avoided because our settings make it take SQLite's write lock at once.
    _execute("BEGIN DEFERRED")
    try:
        yield
    finally:
        _execute("ROLLBACK")


def dumped(table: ModelClass) -> Iterator[bytes]:
    for row in table._base_manager.order_by("pk").values().iterator(ROWS_PER_BATCH):
        yield json.dumps(row, default=_as_text, separators=(",", ":")).encode() + b"\n"


def load(table: ModelClass, lines: Iterable[bytes]) -> None:
    fields = {field.attname: field for field in table._meta.concrete_fields}
    for field in fields.values():
        if isinstance(field, DateField):
            field.auto_now = field.auto_now_add = False
    for rows in batched(map(json.loads, lines), ROWS_PER_BATCH):
        table._base_manager.bulk_create(
            table(**{name: fields[name].to_python(value) for name, value in row.items()})
            for row in rows
        )


def last_ids(tables: Iterable[ModelClass]) -> dict[str, int]:
    """Returns the highest id that each table has ever used, including ids of deleted rows.

    Runs and stored models refer to rows by id, so an id must never be reused.
    """
    statement = (
        "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id')::regclass)"
        if connection.vendor == "postgresql"
        else "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
    )
    names = [table._meta.db_table for table in tables if isinstance(table._meta.pk, AutoField)]
    return {name: last for name in names if (last := _execute(statement, name)[0][0])}


def set_last_id(table: str, last: int) -> None:
    if connection.vendor == "postgresql":
        _execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", table, last)
    else:
        _execute("DELETE FROM sqlite_sequence WHERE name = %s", table)
        _execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", table, last)


def drop_all(migrations: Collection[Migration]) -> None:
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.delete_model(model)
        editor.execute("DELETE FROM django_migrations")


def _as_text(value: Any) -> str:
    """Encodes a value that JSON has no type for.

    Django's own encoder truncates times to milliseconds, but stored models are named by exact
    times.
    """
    if isinstance(value, datetime):
        return value.isoformat()
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _execute(statement: str, *parameters: object) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)  # type: ignore[arg-type]
        return list(cursor.fetchall()) if cursor.description else []

"""The steps of a migration that turns JSON fields into packed ones."""

from typing import Any

from django.db import migrations
from django.db.migrations.operations.base import Operation

from common.fields import PackedJSONField
from picturable.batches import batched


def pack_fields(
    app: str, model: str, *fields: str, kind: type[PackedJSONField] = PackedJSONField
) -> list[Operation]:
    def copy(apps: Any, editor: Any) -> None:
        table = apps.get_model(app, model)
        columns = ", ".join(f"packed_{field} = %s" for field in fields)
        update = f"UPDATE {table._meta.db_table} SET {columns} WHERE {table._meta.pk.column} = %s"
        for ids in batched(list(table.objects.values_list("pk", flat=True)), 200):
            rows = table.objects.filter(pk__in=ids).values_list("pk", *fields)
            with editor.connection.cursor() as cursor:
                cursor.executemany(update, [[*map(kind.pack, values), pk] for pk, *values in rows])

    return [
        *(migrations.AddField(model, f"packed_{field}", kind(null=True)) for field in fields),
        migrations.RunPython(copy),
        *(migrations.RemoveField(model, field) for field in fields),
        *(migrations.RenameField(model, f"packed_{field}", field) for field in fields),
        *(migrations.AlterField(model, field, kind()) for field in fields),
    ]

"""Earlier runs get the keys by which their tags are searched."""

from typing import Any

from django.db import migrations

from picturable.batches import batched
from tagging.models import joined_keys


def add_keys(apps: Any, schema_editor: Any) -> None:
    outputs = apps.get_model("tagging", "Output").objects
    for ids in batched(list(outputs.values_list("pk", flat=True)), 500):
        some = list(outputs.filter(pk__in=ids))
        for output in some:
            output.keys = joined_keys(output.tags)
        outputs.bulk_update(some, ["keys"])


class Migration(migrations.Migration):
    dependencies = [("tagging", "0006_applied_runs_and_keys")]

    operations = [migrations.RunPython(add_keys)]

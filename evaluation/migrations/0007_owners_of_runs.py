"""Gives each run so far the owner of its job or upload, and drops scores that lack new measures."""

from django.apps.registry import Apps
from django.db import migrations


def set_owners(apps: Apps, schema_editor: object) -> None:
    runs = apps.get_model("tagging", "Run").objects
    for pk, *owners in runs.values_list("pk", "job__owner", "submission__owner"):
        runs.filter(pk=pk).update(owner=next(filter(None, owners), None))
    for cache in ("Score", "Significance"):
        apps.get_model("evaluation", cache).objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0006_experiments"), ("tagging", "0012_experiments")]

    operations = [migrations.RunPython(set_owners, migrations.RunPython.noop)]

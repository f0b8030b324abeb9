"""Stored scores and the jobs that compute them are a cache, which pages fill again on demand."""

from django.apps.registry import Apps
from django.db import migrations


def clear(apps: Apps, schema_editor: object) -> None:
    for name in ("Score", "Significance", "Difference"):
        apps.get_model("evaluation", name).objects.all().delete()
    apps.get_model("jobs", "Job").objects.filter(kind="score").delete()


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0008_large_studies"), ("jobs", "0005_uses")]

    operations = [migrations.RunPython(clear, migrations.RunPython.noop)]

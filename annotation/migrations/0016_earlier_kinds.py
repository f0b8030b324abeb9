"""Earlier campaigns get their kind, and their queued freezes leave the default to the usual rule."""

from typing import Any

from django.db import migrations


def fill(apps: Any, schema_editor: Any) -> None:
    apps.get_model("annotation", "Campaign").objects.exclude(judges=[]).update(kind_name="judging")
    for job in apps.get_model("jobs", "Job").objects.filter(kind="freeze"):
        job.arguments["as_default"] = None
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0015_kind")]
    operations = [migrations.RunPython(fill)]

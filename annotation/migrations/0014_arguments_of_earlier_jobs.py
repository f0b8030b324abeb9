"""The jobs that prepare a campaign get the arguments that were added since they were queued."""

from typing import Any

from django.db import migrations


def fill(apps: Any, schema_editor: Any) -> None:
    for job in apps.get_model("jobs", "Job").objects.filter(kind="campaign"):
        job.arguments = {"ranked": [], "runs": [], "copy": None} | job.arguments
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0013_offsets_as_steps"), ("jobs", "0005_uses")]
    operations = [migrations.RunPython(fill)]

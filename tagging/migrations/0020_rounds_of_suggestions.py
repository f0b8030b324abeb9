"""A queued round of suggestions gets today's arguments. Its empty settings call for another."""

from typing import Any

from django.db import migrations


def convert_arguments(apps: Any, schema_editor: Any) -> None:
    for job in apps.get_model("jobs", "Job").objects.filter(kind="suggestions"):
        kept = {name: job.arguments[name] for name in ("systems", "hiding")}
        added = {
            "settings": "",
            "lessons": 0,
            "items": "",
            "model": f"job-{job.pk}",
            "scope": "all",
        }
        job.arguments = kept | added
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0006_error_field"), ("tagging", "0019_index_of_tags")]
    operations = [migrations.RunPython(convert_arguments)]

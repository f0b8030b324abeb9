"""Queues the analysis of version 3 for every dataset."""

from importlib import import_module
from typing import Any

from django.db import migrations


def queue(apps: Any, schema_editor: Any) -> None:
    import_module("corpus.migrations.0021_queue_analysis").queue(apps, schema_editor, version=3)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0028_analysis_3"), ("jobs", "0006_error_field")]
    operations = [migrations.RunPython(queue)]

"""Stored text ceilings were padded with wrong tags. They are computed again when next asked for."""

from django.apps.registry import Apps
from django.db import migrations


def clear(apps: Apps, schema_editor: object) -> None:
    apps.get_model("evaluation", "Score").objects.filter(subject="text ceiling").delete()


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0004_score_scope")]

    operations = [migrations.RunPython(clear, migrations.RunPython.noop)]

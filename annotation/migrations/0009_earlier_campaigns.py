from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_earlier_campaigns(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Their instructions are plain text, and their cached figures lack the costs."""
    apps.get_model("annotation", "Campaign").objects.update(is_markdown=False)
    apps.get_model("annotation", "StoredFigures").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("annotation", "0008_studies")]

    operations = [migrations.RunPython(keep_earlier_campaigns, migrations.RunPython.noop)]

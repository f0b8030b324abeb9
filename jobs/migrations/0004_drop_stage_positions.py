"""PostgreSQL cannot alter a table in the transaction that updated its rows, so this is separate."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_stage_names")]

    operations = [
        migrations.RemoveField("job", "stage_index"),
        migrations.RemoveField("job", "first_stage_index"),
    ]

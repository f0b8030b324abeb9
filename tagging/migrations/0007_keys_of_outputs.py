"""The keys of earlier runs are filled in by a later migration, once items have a language."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tagging", "0006_applied_runs_and_keys")]

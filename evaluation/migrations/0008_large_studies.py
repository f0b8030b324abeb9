from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import common.fields


def clear_scores(apps: Any, editor: Any) -> None:
    """Both tables are caches, whose rows are computed again when they are asked for."""
    for name in ("Score", "Significance"):
        apps.get_model("evaluation", name).objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0017_large_studies"),
        ("evaluation", "0007_owners_of_runs"),
    ]

    operations = [
        migrations.RunPython(clear_scores),
        migrations.RemoveField("score", "counts"),
        migrations.AddField(
            "score", "counts", common.fields.PackedJSONField(default=dict), preserve_default=False
        ),
        migrations.CreateModel(
            name="Difference",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64, unique=True)),
                ("outcome", models.JSONField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="corpus.dataset",
                    ),
                ),
            ],
        ),
    ]

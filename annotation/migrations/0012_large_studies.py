from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def clear_figures(apps: Any, editor: Any) -> None:
    """A worker counts them again, with each annotator's record apart."""
    apps.get_model("annotation", "StoredFigures").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0011_pack_offers"),
        ("corpus", "0017_large_studies"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RunPython(clear_figures),
        migrations.CreateModel(
            name="StoredRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("figures", models.JSONField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="assignment",
            name="annotation__campaig_4ff781_idx",
        ),
        migrations.RemoveField(
            model_name="storedfigures",
            name="records",
        ),
        migrations.AddField(
            model_name="storedfigures",
            name="stored_at",
            field=models.DateTimeField(auto_now=True),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["campaign", "state", "id"], name="annotation__campaig_7e9223_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("is_withdrawn", True)),
                fields=["campaign", "position"],
                name="withdrawn_tasks",
            ),
        ),
        migrations.AddField(
            model_name="storedrecord",
            name="annotator",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotation.annotator",
            ),
        ),
        migrations.AddField(
            model_name="storedrecord",
            name="campaign",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotation.campaign",
            ),
        ),
        migrations.AddConstraint(
            model_name="storedrecord",
            constraint=models.UniqueConstraint(
                fields=("campaign", "annotator"), name="one_stored_record"
            ),
        ),
    ]

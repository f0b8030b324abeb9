import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0026_drop_text_vectors"),
    ]

    operations = [
        migrations.CreateModel(
            name="SyncedFolder",
            fields=[
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="folder",
                        serialize=False,
                        to="corpus.dataset",
                    ),
                ),
                ("path", models.TextField()),
                ("encoding", models.CharField(max_length=64)),
                ("language", models.CharField(blank=True, max_length=2)),
                ("embeds", models.BooleanField(default=False)),
                ("in_step_with", models.CharField(blank=True, max_length=64)),
                ("synced_at", models.DateTimeField(null=True)),
                ("report", models.JSONField(default=dict)),
            ],
        ),
        migrations.RemoveIndex(
            model_name="item",
            name="corpus_item_dataset_2f21d9_idx",
        ),
        migrations.AddField(
            model_name="dataset",
            name="retirements",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="item",
            name="is_retired",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="photometadata",
            name="checked",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="photometadata",
            name="deleted",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="photometadata",
            name="sidecar_endings",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="photometadata",
            name="broader",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="photometadata",
            name="stamps",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="picture",
            name="pixels",
            field=models.CharField(
                blank=True, db_default="", db_index=True, default="", max_length=64
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                fields=["dataset", "language", "is_excluded", "is_retired"],
                name="corpus_item_dataset_b299a6_idx",
            ),
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FlickrPace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("next_call_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="FlickrReply",
            fields=[
                ("tag", models.TextField(primary_key=True, serialize=False)),
                ("related", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Knowledge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("frequencies", "Frequencies"),
                            ("related-tags", "Related Tags"),
                            ("concepts", "Concepts"),
                            ("phrases", "Phrases"),
                        ],
                        max_length=16,
                    ),
                ),
                ("name", models.TextField()),
                ("sources", models.JSONField()),
                ("summary", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("ready_at", models.DateTimeField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
    ]

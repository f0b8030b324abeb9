import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0027_photographs_in_step"),
        ("tagging", "0017_hidden_test_attempts"),
    ]

    operations = [
        migrations.CreateModel(
            name="TagWords",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpus.item",
                    ),
                ),
                ("words", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="correction",
            name="is_undone",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="correction",
            name="removed",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="itemtags",
            name="changed_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="itemtags",
            name="seen",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="itemtags",
            name="written_to",
            field=models.CharField(blank=True, db_default="", default="", max_length=8),
        ),
        migrations.AddField(
            model_name="run",
            name="textless_count",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="suggester",
            name="trial",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AlterField(
            model_name="correction",
            name="kind",
            field=models.CharField(
                choices=[
                    ("check", "checked"),
                    ("add", "added"),
                    ("remove", "removed"),
                    ("rename", "renamed"),
                    ("file", "edited in the file"),
                ],
                max_length=8,
            ),
        ),
    ]

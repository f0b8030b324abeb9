import django.db.models.deletion
from django.db import migrations, models

import common.fields


class Migration(migrations.Migration):
    dependencies = [("tagging", "0013_large_studies")]

    operations = [
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="model",
                        serialize=False,
                        to="tagging.run",
                    ),
                ),
                ("item_ids", common.fields.PackedJSONField()),
                ("unlabelled_ids", common.fields.PackedJSONField()),
                ("items_key", models.CharField(max_length=32)),
                ("gold_key", models.CharField(max_length=32)),
                ("folder", models.CharField(blank=True, max_length=128)),
                ("is_chosen", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("is_chosen", True)),
                        fields=("is_chosen",),
                        name="one_chosen_model",
                    )
                ]
            },
        ),
        migrations.AddField(
            model_name="run",
            name="applied_model",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="tagging.trainedmodel",
            ),
        ),
        migrations.AddField(
            model_name="output", name="confidences", field=models.JSONField(null=True)
        ),
    ]

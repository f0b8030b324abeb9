import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0022_fields_of_rejections"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="gold",
            options={"default_related_name": "golds", "ordering": ["-pk"]},
        ),
        migrations.AlterModelOptions(
            name="judgmentset",
            options={"default_related_name": "judgment_sets", "ordering": ["pk"]},
        ),
        migrations.AddField(
            model_name="dataset",
            name="last_versions",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="judgeditem",
            name="judges",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="gold",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, to="corpus.dataset"
            ),
        ),
        migrations.AlterField(
            model_name="judgmentset",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, to="corpus.dataset"
            ),
        ),
    ]

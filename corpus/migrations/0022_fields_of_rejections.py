from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0021_queue_analysis"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="warning_fields",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="importrow",
            name="field",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0014_arguments_of_earlier_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="kind_name",
            field=models.CharField(default="tagging", max_length=16),
        ),
    ]

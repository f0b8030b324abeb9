from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_contact"),
    ]

    operations = [
        migrations.AlterField(
            model_name="user",
            name="role",
            field=models.CharField(
                choices=[
                    ("participant", "participant"),
                    ("annotator", "annotator"),
                    ("researcher", "researcher"),
                    ("admin", "admin"),
                ],
                default="annotator",
                max_length=16,
            ),
        ),
    ]

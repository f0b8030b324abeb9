from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("language", "0004_photos_and_corrections")]
    operations = [
        migrations.AlterField(
            "knowledge", "key_version", models.PositiveSmallIntegerField(db_default=1, default=3)
        ),
    ]

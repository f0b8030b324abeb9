from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("corpus", "0027_photographs_in_step")]
    operations = [
        migrations.AlterField(
            "dataset", "analysis_version", models.PositiveSmallIntegerField(db_default=1, default=3)
        ),
        migrations.AlterField(
            "itemanalysis", "version", models.PositiveSmallIntegerField(db_default=1, default=3)
        ),
    ]

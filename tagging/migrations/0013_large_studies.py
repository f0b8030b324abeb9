from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0017_large_studies"),
        ("tagging", "0012_experiments"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="itemtags",
            index=models.Index(
                condition=models.Q(("is_checked", True)), fields=["item"], name="checked_items"
            ),
        ),
    ]

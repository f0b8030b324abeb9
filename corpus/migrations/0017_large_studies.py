from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0016_pack_analyses"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["dataset", "id"], name="corpus_item_dataset_87ea3b_idx"),
        ),
    ]

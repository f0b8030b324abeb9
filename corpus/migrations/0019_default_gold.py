from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("corpus", "0018_offsets_as_steps")]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="default_gold",
            field=models.ForeignKey(
                null=True, on_delete=models.SET_NULL, related_name="+", to="corpus.gold"
            ),
        ),
        migrations.AddField(
            model_name="judgmentset",
            name="is_chosen",
            field=models.BooleanField(default=False),
        ),
    ]

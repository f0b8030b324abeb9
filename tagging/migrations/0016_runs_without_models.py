from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tagging", "0015_models_of_earlier_runs")]

    operations = [
        migrations.RemoveField(model_name="run", name="is_chosen"),
        migrations.RemoveField(model_name="run", name="key_version"),
    ]

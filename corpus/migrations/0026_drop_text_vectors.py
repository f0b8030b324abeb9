from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("corpus", "0025_drop_last_undone_version")]

    operations = [migrations.DeleteModel(name="TextVector")]

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("corpus", "0024_earlier_version_numbers")]
    operations = [migrations.RemoveField("dataset", "last_undone_version")]

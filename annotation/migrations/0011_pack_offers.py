from django.db import migrations

from common.packing import pack_fields


class Migration(migrations.Migration):
    dependencies = [("annotation", "0010_earlier_rules_and_name_digest")]

    operations = pack_fields("annotation", "offer", "words", "phrases")

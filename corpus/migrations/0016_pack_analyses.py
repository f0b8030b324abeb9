from django.db import migrations

from common.packing import pack_fields


class Migration(migrations.Migration):
    dependencies = [("corpus", "0015_item_page_key_item_items_of_pages")]

    operations = pack_fields("corpus", "itemanalysis", "text_tokens")

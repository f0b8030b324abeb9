from django.db import migrations

from common.packing import pack_fields
from corpus.models.fields import TokensField


class Migration(migrations.Migration):
    dependencies = [("corpus", "0017_large_studies")]

    operations = pack_fields(
        "corpus", "itemanalysis", "text_tokens", "title_tokens", "caption_tokens", kind=TokensField
    )

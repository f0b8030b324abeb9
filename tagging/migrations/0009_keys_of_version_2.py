"""Earlier runs get the keys by which their tags are searched."""

from typing import Any

from django.db import migrations
from django.db.models import F

from picturable.batches import batched
from picturable.text.keys import Key
from tagging.models import joined_keys


def add_keys(apps: Any, schema_editor: Any) -> None:
    outputs = apps.get_model("tagging", "Output").objects
    for ids in batched(list(outputs.values_list("pk", flat=True)), 500):
        some = list(outputs.filter(pk__in=ids).annotate(language=F("item__language")))
        for output in some:
            output.keys = joined_keys(output.tags, Key(output.language, 2))
        outputs.bulk_update(some, ["keys"])


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0011_earlier_items"),
        ("tagging", "0008_key_version_and_unread_languages"),
    ]
    operations = [migrations.RunPython(add_keys)]

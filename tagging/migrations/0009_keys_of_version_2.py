"""Earlier runs get the keys by which their tags are searched."""

from typing import Any

from django.db import migrations
from django.db.models import F

# This name is public, and the keys of any later version suit the search as well.
from picturable import key

ROWS_PER_UPDATE = 500


def add_keys(apps: Any, schema_editor: Any) -> None:
    outputs = apps.get_model("tagging", "Output").objects
    ids = list(outputs.values_list("pk", flat=True))
    for start in range(0, len(ids), ROWS_PER_UPDATE):
        batch = outputs.filter(pk__in=ids[start : start + ROWS_PER_UPDATE])
        rows = list(batch.annotate(language=F("item__language")))
        for output in rows:
            output.keys = "".join(f"\n{key(tag, output.language)}" for tag in output.tags) + "\n"
        outputs.bulk_update(rows, ["keys"])


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0011_earlier_items"),
        ("tagging", "0008_key_version_and_unread_languages"),
    ]
    operations = [migrations.RunPython(add_keys)]

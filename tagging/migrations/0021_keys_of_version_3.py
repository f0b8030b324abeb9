"""The tags that are searched by key get the keys of version 3."""

from typing import Any

from django.db import migrations

from picturable import key
from picturable.batches import batched

ROWS_PER_UPDATE = 500


def update_keys(apps: Any, schema_editor: Any) -> None:
    for model in (apps.get_model("tagging", name) for name in ("Output", "ItemTags")):
        for ids in batched(list(model.objects.values_list("pk", flat=True)), ROWS_PER_UPDATE):
            rows = model.objects.filter(pk__in=ids)
            changed = []
            for pk, tags, old, language in rows.values_list("pk", "tags", "keys", "item__language"):
                new = "".join(f"\n{key(tag, language)}" for tag in tags) + "\n"
                changed += [model(pk=pk, keys=new)] if new != old else []
            model.objects.bulk_update(changed, ["keys"])


class Migration(migrations.Migration):
    dependencies = [("tagging", "0020_rounds_of_suggestions")]
    operations = [migrations.RunPython(update_keys)]

"""Earlier datasets get a default gold, and keep the judgments that counted."""

from typing import Any

from django.db import migrations


def fill(apps: Any, schema_editor: Any) -> None:
    for dataset in apps.get_model("corpus", "Dataset").objects.all():
        golds = dataset.golds.exclude(origin="assisted").order_by("-pk")
        frozen = golds.filter(origin__in=("people", "model"))
        dataset.default_gold = frozen.first() or golds.first()
        dataset.save(update_fields=["default_gold"])
        newest = dict(dataset.judgment_sets.order_by("pk").values_list("name", "pk"))
        dataset.judgment_sets.filter(pk__in=newest.values()).update(is_chosen=True)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0019_default_gold")]
    operations = [migrations.RunPython(fill)]

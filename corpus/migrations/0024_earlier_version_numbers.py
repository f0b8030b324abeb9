"""Records the last number of each gold and set of judgments, counting those of undone imports."""

from typing import Any

from django.db import migrations


def fill(apps: Any, schema_editor: Any) -> None:
    for dataset in apps.get_model("corpus", "Dataset").objects.all():
        numbers = dict.fromkeys(
            ["gold:captions", "gold:photo-keywords"], dataset.last_undone_version
        )
        for kind, versions in (("gold", dataset.golds), ("judgmentset", dataset.judgment_sets)):
            for name, number in versions.values_list("name", "version"):
                numbers[f"{kind}:{name}"] = max(number, numbers.get(f"{kind}:{name}", 0))
        dataset.last_versions = numbers
        dataset.save(update_fields=["last_versions"])


class Migration(migrations.Migration):
    dependencies = [("corpus", "0023_version_numbers_and_judges")]
    operations = [migrations.RunPython(fill)]

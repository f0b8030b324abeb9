"""Earlier items get their language, and their words for the gallery's search."""

from contextlib import suppress
from typing import Any

from django.db import migrations

from corpus.datasets.search import indexed_words
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.formats.datasets.records import columns_for
from picturable.text.detection import detect_languages
from picturable.text.languages import language_code


def fill(apps: Any, schema_editor: Any) -> None:
    items, words = (
        apps.get_model("corpus", "Item")._base_manager,
        apps.get_model("corpus", "ItemWords"),
    )
    for dataset in apps.get_model("corpus", "Dataset").objects.all():
        for ids in batched(list(items.filter(dataset=dataset).values_list("pk", flat=True)), 200):
            some = list(items.filter(pk__in=ids))
            detected = detect_languages([f"{item.title}\n{item.text}" for item in some])
            for item, language in zip(some, detected, strict=True):
                item.language = _take_stated_language(item.extra) or language
            items.bulk_update(some, ["language", "extra"])
            words.objects.bulk_create(
                words(item=item, words=indexed_words(item.external_id, item.title, item.text))
                for item in some
            )


def _take_stated_language(extra: dict[str, Any]) -> str | None:
    """An import used to keep the language among the other fields. One that is not valid stays."""
    if column := columns_for(extra, {}).get("language"):
        with suppress(Refusal):
            language = language_code(str(extra[column])) if extra[column] else None
            del extra[column]
            return language
    return None


class Migration(migrations.Migration):
    dependencies = [("corpus", "0010_search_index")]
    operations = [migrations.RunPython(fill)]

"""Queues today's analysis, and a new gold from the captions, for the datasets that need either."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef

ITEMS_PER_STEP = 50


def queue(apps: Any, schema_editor: Any, version: int = 2) -> None:
    jobs, analyses = apps.get_model("jobs", "Job").objects, apps.get_model("corpus", "ItemAnalysis")
    steps = apps.get_model("jobs", "Step")
    for dataset in apps.get_model("corpus", "Dataset").objects.all():
        items = apps.get_model("corpus", "Item")._base_manager.filter(dataset=dataset)
        if dataset.analysis_version == version and not _gold_lacks_items(dataset, items):
            continue
        subject = f"dataset:{dataset.pk}"
        if jobs.filter(kind="dataset deletion", subject=subject).exists():
            continue
        current = analyses.objects.filter(item=OuterRef("pk"), version=version)
        ids = list(items.filter(~Exists(current)).order_by("language").values_list("pk", flat=True))
        starts = range(0, len(ids) or 1, ITEMS_PER_STEP)
        jobs.filter(kind="analysis", subject=subject).exclude(state="done").delete()
        job = jobs.create(
            kind="analysis",
            subject=subject,
            title=f"Analyse {dataset.name} after the upgrade",
            result_url=f"/datasets/{dataset.name}/",
            stage="analyse",
            first_stage="analyse",
            steps_in_stage=len(starts),
        )
        steps.objects.bulk_create(
            steps(job=job, chunk=ids[start : start + ITEMS_PER_STEP]) for start in starts
        )


def _gold_lacks_items(dataset: Any, items: Any) -> bool:
    """The first releases left out of a gold the items that were excluded during an import."""
    excluded = items.filter(is_excluded=True).exclude(caption="")
    gold = dataset.golds.filter(name="captions").order_by("pk").last()
    if gold:
        excluded = excluded.exclude(pk__in=gold.entries.values("item"))
    return bool(excluded.exists())


class Migration(migrations.Migration):
    dependencies = [("corpus", "0020_earlier_defaults"), ("jobs", "0005_uses")]
    operations = [migrations.RunPython(queue)]

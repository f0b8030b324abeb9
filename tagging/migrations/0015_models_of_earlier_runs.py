"""Each finished run that learnt gets a row for its model.

A row points at the stored files where those can be used. Otherwise it names today's items, and its
first use trains it again. That converts the models of key version 1, which hold stems.
"""

import hashlib
import json
from typing import Any

from django.core.files.storage import default_storage
from django.db import migrations

DEFAULT_ENCODERS = {"ranker": "none", "ranker-vision": "minilm"}
KEY_AND_ANALYSIS_VERSIONS = (2, 2)


def fingerprint(*recipe: object) -> str:
    return hashlib.sha256(json.dumps([2, 1, recipe], sort_keys=True).encode()).hexdigest()[:32]


def stored_items_key(run: Any) -> str | None:
    """A run left the key of its training items in a file beside its model."""
    part = f"plugin-{fingerprint(run.plugin_version)}/" if run.plugin_version else ""
    folder = f"run-{fingerprint(run.pk, run.dataset.created_at.isoformat())}"
    name = f"models/{run.dataset_id}/{part}{folder}/items"
    if not default_storage.exists(name):
        return None
    with default_storage.open(name) as file:
        return str(file.read().decode())


def folder_of_ranker(run: Any, items_key: str) -> str:
    lexicons = [source["id"] for kind, source in run.knowledge.items() if kind == "phrases"]
    encoder = run.parameters.get("encoder", "auto")
    variant = [] if encoder in ("auto", DEFAULT_ENCODERS[run.system]) else [encoder]
    recipe = run.profile, list(filter(None, lexicons)), run.parameters["seed"], items_key
    return f"{run.system}-{fingerprint(*recipe, str(run.gold_id), *variant)}"


def add_models(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("tagging", "Run").objects
    items = apps.get_model("corpus", "Item")._base_manager
    models = apps.get_model("tagging", "TrainedModel").objects
    chosen = runs.filter(is_chosen=True).order_by("-pk").first()
    for run in runs.filter(training__in=["split", "folds"]).exclude(finished_at=None):
        dataset = run.dataset
        has_split = run.training == "split" and run.revision >= dataset.split_revision
        trained = items.filter(dataset=dataset, is_excluded=False).exclude(analysis=None)
        trained = trained.filter(split="train") if has_split else trained
        hidden = trained.exclude(split__in=["train", "dev"]) if dataset.hides_test else items.none()
        item_ids = list(trained.order_by("position").values_list("pk", flat=True))
        unlabelled = sorted(hidden.values_list("pk", flat=True))
        created = dataset.created_at.isoformat()
        items_key = fingerprint(created, item_ids, unlabelled, *KEY_AND_ANALYSIS_VERSIONS)
        # Nothing records whether stored files have learnt what is hidden now.
        stored_key, folder = None if unlabelled else stored_items_key(run), ""
        if stored_key and run.system in DEFAULT_ENCODERS:
            folder = folder_of_ranker(run, stored_key)
        elif stored_key and run.key_version > 1:
            items_key = stored_key
        models.create(
            run=run,
            item_ids=item_ids,
            unlabelled_ids=unlabelled,
            items_key=items_key,
            gold_key=str(run.gold_id),
            folder=folder,
            is_chosen=run == chosen,
        )
    for run in runs.filter(finished_at=None).exclude(trained_on=None):
        same = {"run__dataset": run.trained_on, "run__system": run.system, "run__gold": run.gold}
        run.applied_model = models.filter(**same).order_by("pk").last()
        run.save(update_fields=["applied_model"])


class Migration(migrations.Migration):
    dependencies = [("tagging", "0014_trained_models")]
    operations = [migrations.RunPython(add_models)]

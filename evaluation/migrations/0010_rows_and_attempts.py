"""Runs that displaced another's row get rows of their own, and attempts on a hidden test move."""

from collections import defaultdict
from itertools import count
from typing import Any

from django.db import migrations


def separate_rows(apps: Any, schema_editor: Any) -> None:
    """The oldest whole, untuned experiment keeps the name that several shared."""
    runs = apps.get_model("tagging", "Run").objects
    tuned = set(apps.get_model("evaluation", "Search").objects.values_list("run", flat=True))
    rows: dict[Any, dict[Any, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for run in runs.select_related("owner").order_by("pk"):
        profile = run.profile if run.task == "tagging" else ""
        owner = run.owner_id if run.owner and run.owner.role != "admin" else None
        experiment = (bool(run.limit or run.split), run.pk in tuned, owner, run.limit, run.split)
        rows[run.dataset_id, run.name or run.system, run.task, profile][experiment].append(run)
    taken = {(dataset, label) for dataset, label, *_ in rows}
    for (dataset, label, *_), experiments in rows.items():
        for experiment in sorted(experiments, key=lambda experiment: experiment[:2])[1:]:
            labels = (f"{label[:54]}-{number}" for number in count(2))
            name = next(name for name in labels if (dataset, name) not in taken)
            taken.add((dataset, name))
            for run in experiments[experiment]:
                setattr(run, "system" if run.training == "upload" else "name", name)
                run.save(update_fields=["system", "name"])


def move_attempts(apps: Any, schema_editor: Any) -> None:
    kept = apps.get_model("evaluation", "Submission").objects.filter(is_on_hidden_test=True)
    removed = apps.get_model("evaluation", "RemovedSubmission").objects
    for dataset, owner, created_at in [
        *kept.exclude(owner=None).values_list("run__dataset", "owner", "run__created_at"),
        *removed.exclude(owner=None).values_list("dataset", "owner", "created_at"),
    ]:
        apps.get_model("tagging", "HiddenTestAttempt").objects.create(
            dataset_id=dataset, owner_id=owner, created_at=created_at
        )


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0009_score_afresh"), ("tagging", "0017_hidden_test_attempts")]
    operations = [migrations.RunPython(separate_rows), migrations.RunPython(move_attempts)]

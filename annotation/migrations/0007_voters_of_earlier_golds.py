"""Finds the authors and spans of the golds frozen so far, where their campaign still exists."""

from collections import defaultdict
from typing import Any

from django.apps.registry import Apps
from django.db import migrations

PROTOCOL = ("annotators_per_item", "min_tags", "min_approval", "cap", "instructions")


def add_voters(apps: Apps, schema_editor: object) -> None:
    for campaign in apps.get_model("annotation", "Campaign").objects.all():
        golds = apps.get_model("corpus", "Gold").objects.filter(
            dataset=campaign.dataset_id, name=campaign.name, created_at__gte=campaign.created_at
        )
        protocol = {name: getattr(campaign, name) for name in PROTOCOL}
        if not golds.update(protocol=protocol | {"recorded": "at an upgrade, after freezing"}):
            continue
        answers = _answers_by_item(apps, campaign)
        entries = apps.get_model("corpus", "GoldEntry").objects
        for gold in golds:
            found = list(entries.filter(gold=gold))
            for entry in found:
                entry.voters = _voters_of(entry.votes, answers[entry.item_id])
            entries.bulk_update(found, ["voters"], batch_size=500)


def _answers_by_item(apps: Apps, campaign: Any) -> dict[int, dict[int, list[Any]]]:
    tags = apps.get_model("annotation", "Tag").objects.filter(assignment__campaign=campaign)
    fields = ("assignment__task__item", "assignment__annotator", "text", "start", "end")
    answers: dict[int, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for item, annotator, *tag in tags.values_list(*fields).iterator():
        answers[item][annotator].append(tag)
    return answers


def _voters_of(votes: list[list[str]], answers: dict[int, list[Any]]) -> list[Any] | None:
    """A gold has its votes in the order of their answers, but may leave some answers out."""
    voters, remaining = [], iter(answers.items())
    for tags in votes:
        for annotator, own in remaining:
            if [text for text, _, _ in own] == tags:
                voters.append({"id": f"annotator:{annotator}", "spans": [tag[1:] for tag in own]})
                break
    return voters if len(voters) == len(votes) else None


class Migration(migrations.Migration):
    dependencies = [("annotation", "0006_experiments"), ("corpus", "0013_experiments")]

    operations = [migrations.RunPython(add_voters, migrations.RunPython.noop)]

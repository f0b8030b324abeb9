"""Finds the judges of earlier judgments, and replaces what holds withdrawn answers.

Both need the campaign. Without it, a version with withdrawn answers just goes out of use.
"""

import hashlib
import json
from collections import defaultdict
from typing import Any, NamedTuple

from django.db import migrations
from django.db.models import Q


class Answer(NamedTuple):
    judge: str
    state: str
    right_tags: list[str]


def migrate(apps: Any, schema_editor: Any) -> None:
    for campaign in apps.get_model("annotation", "Campaign").objects.all():
        frozen = Q(name=campaign.name, created_at__gte=campaign.created_at)
        sets = list(campaign.dataset.judgment_sets.filter(frozen).order_by("pk"))
        for judgments in sets:
            if not judgments.holds_withdrawn:
                _find_judges(campaign, judgments)
        if sets and sets[-1].holds_withdrawn:
            _replace_judgments(campaign, sets[-1])
        gold = campaign.dataset.golds.filter(frozen).order_by("pk").last()
        if gold and gold.holds_withdrawn:
            _replace_gold(campaign, gold)
    stranded = apps.get_model("corpus", "JudgmentSet").objects.filter(holds_withdrawn=True)
    stranded.update(is_chosen=False)
    datasets = apps.get_model("corpus", "Dataset").objects
    for dataset in datasets.filter(default_gold__holds_withdrawn=True):
        golds = dataset.golds.filter(holds_withdrawn=False).exclude(origin="assisted")
        golds = golds.order_by("-pk")
        dataset.default_gold = golds.filter(origin__in=("people", "model")).first() or golds.first()
        dataset.save(update_fields=["default_gold"])


def _answers_by_item(campaign: Any, judgments: Any) -> dict[int, list[Answer]]:
    """Returns the answers that may be in the judgments. An imported answer has no time."""
    work = campaign.assignments.filter(
        Q(answered_at__lte=judgments.created_at) | Q(answered_at=None),
        state__in=("submitted", "approved", "rejected", "withdrawn"),
        is_extra=False,
    )
    rows = work.order_by("pk").values_list(
        "task__item", "annotator", "state", "tags__text", "tags__mark"
    )
    answers: dict[int, dict[int, Answer]] = defaultdict(dict)
    for item, annotator, state, tag, mark in rows.iterator():
        answer = answers[item].setdefault(annotator, Answer(f"annotator:{annotator}", state, []))
        if mark == "right":
            answer.right_tags.append(tag)
    return defaultdict(list, {item: list(given.values()) for item, given in answers.items()})


def _counts(frozen: list[Any], answers: list[Answer]) -> list[list[Any]]:
    rights = {tag: sum(tag in answer.right_tags for answer in answers) for tag, _, _ in frozen}
    return [[tag, right, len(answers) - right] for tag, right in rights.items()]


def _find_judges(campaign: Any, judgments: Any) -> None:
    answers, entries = _answers_by_item(campaign, judgments), list(judgments.entries.all())
    for entry in entries:
        _, right, wrong = entry.judgments[0]
        # An answer that is rejected now may have been rejected before the freezing or after it.
        for left_out in (("withdrawn", "rejected"), ("withdrawn",)):
            judges = [answer for answer in answers[entry.item_id] if answer.state not in left_out]
            judges = judges[: right + wrong]
            if _counts(entry.judgments, judges) == entry.judgments:
                entry.judges = {answer.judge: answer.right_tags for answer in judges}
                break
    judgments.entries.bulk_update(entries, ["judges"], batch_size=500)


def _replace_judgments(campaign: Any, judgments: Any) -> None:
    """The withdrawn marks are deleted, so the counts are made again from the other answers."""
    answers, entries = _answers_by_item(campaign, judgments), []
    for entry in judgments.entries.order_by("item_id"):
        _, right, wrong = entry.judgments[0]
        earliest = [answer for answer in answers[entry.item_id] if answer.state != "rejected"]
        judges = [answer for answer in earliest[: right + wrong] if answer.state != "withdrawn"]
        if judges:
            entry.judgments = _counts(entry.judgments, judges)
            entry.judges = {answer.judge: answer.right_tags for answer in judges}
            entries.append(entry)
    if entries:
        counts = [[entry.item_id, entry.judgments] for entry in entries]
        _save_as_next(judgments, "judgmentset", [judgments.is_model_labelled, counts])
        for entry in entries:
            entry.pk, entry.judgment_set = None, judgments
        judgments.entries.bulk_create(entries, batch_size=500)


def _replace_gold(campaign: Any, gold: Any) -> None:
    people = campaign.enrolments.exclude(withdrawn_at=None).values_list("annotator", flat=True)
    withdrawn, entries, marked = {f"annotator:{person}" for person in people}, [], []
    for entry in gold.entries.exclude(voters=None).order_by("item_id"):
        kept = [place for place, voter in enumerate(entry.voters) if voter["id"] not in withdrawn]
        entry.votes = [entry.votes[place] for place in kept]
        entry.voters = [entry.voters[place] for place in kept]
        marks = [voter.get("marks", []) for voter in entry.voters]
        entry.marks = " ".join(sorted({mark for given in marks for mark in given} - {""}))
        if kept:
            entries.append(entry)
        if any(marks):
            marked.append([entry.item_id, marks])
    if entries:
        was_default = gold.dataset.default_gold_id == gold.pk
        gold.size, gold.has_marks = len(entries), bool(marked)
        votes = [[entry.item_id, entry.votes] for entry in entries]
        _save_as_next(gold, "gold", [gold.origin, gold.profile, votes, *marked])
        for entry in entries:
            entry.pk, entry.gold = None, gold
        gold.entries.bulk_create(entries, batch_size=500)
        if was_default:
            gold.dataset.default_gold = gold
            gold.dataset.save(update_fields=["default_gold"])


def _save_as_next(version: Any, kind: str, content: list[Any]) -> None:
    """Saves the object as a new row, and leaves the row that it was read from as it is."""
    version.pk, version.holds_withdrawn = None, False
    version.version += 1
    version.digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    version.save(force_insert=True)
    version.dataset.last_versions[f"{kind}:{version.name}"] = version.version
    version.dataset.save(update_fields=["last_versions"])


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0016_earlier_kinds"),
        ("corpus", "0024_earlier_version_numbers"),
    ]
    operations = [migrations.RunPython(migrate)]

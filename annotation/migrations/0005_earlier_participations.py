"""Gives each crowd participant so far a participation, and keeps the rules of their campaigns."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import F, Max

ANSWERED = ("submitted", "approved", "rejected")


def add_participations(apps: Apps, schema_editor: object) -> None:
    campaigns = apps.get_model("annotation", "Campaign").objects
    campaigns.update(min_reviewed=1)
    for campaign in campaigns.all():
        for membership in campaign.memberships.filter(annotator__kind="crowd"):
            work = campaign.assignments.filter(annotator=membership.annotator_id)
            participation = campaign.participations.create(annotator_id=membership.annotator_id)
            work.exclude(state__in=("open", "expired")).update(participation=participation)
            if _has_completed(campaign, work):
                last_answer = work.aggregate(at=Max("answered_at"))["at"]
                participation.completed_at = last_answer or participation.entered_at
                participation.save()


def _has_completed(campaign: Any, work: Any) -> bool:
    done = work.filter(state__in=ANSWERED).count()
    if not done:
        return False
    if campaign.cap is None or done >= campaign.cap:
        return True
    free = campaign.tasks.filter(is_withdrawn=False, taken__lt=F("seats"))
    unseen = free.exclude(pk__in=work.exclude(state="expired").values("task"))
    return not (work.filter(state="open").exists() or unseen.exists())


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_participations")]

    operations = [migrations.RunPython(add_participations, migrations.RunPython.noop)]

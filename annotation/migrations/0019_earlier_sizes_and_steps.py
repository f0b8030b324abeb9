"""Earlier campaigns get their size, and their people the steps that are now paid.

The cached figures lack the signs, so they are counted again.
"""

from typing import Any

from django.db import migrations
from django.db.models import Count


def fill(apps: Any, schema_editor: Any) -> None:
    for campaign in apps.get_model("annotation", "Campaign").objects.all():
        campaign.size = campaign.tasks.filter(is_withdrawn=False).count()
        campaign.save(update_fields=["size"])
    enrolments = apps.get_model("annotation", "Enrolment").objects
    for enrolment in enrolments.annotate(practised=Count("practice_answers")):
        questionnaires = (enrolment.answers_before, enrolment.answers_after)
        enrolment.paid_steps = enrolment.practised + sum(
            sent is not None for sent in questionnaires
        )
        enrolment.save(update_fields=["paid_steps"])
    for cache in ("StoredFigures", "StoredRecord"):
        apps.get_model("annotation", cache).objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("annotation", "0018_trust")]
    operations = [migrations.RunPython(fill)]

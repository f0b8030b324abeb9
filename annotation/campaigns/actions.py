"""An admin's actions on a whole campaign: pause, change and delete."""

from collections.abc import Iterable

from django.core.files.storage import default_storage
from django.db import transaction

from annotation.campaigns.settings import TAG_RULES, check_crowd_link
from annotation.models import Campaign
from annotation.study import consent
from annotation.work import curation, seats
from jobs import usage
from jobs.models import JobQuerySet
from picturable.errors import Refusal


def set_paused(campaign: Campaign, paused: bool) -> None:
    """Pauses or resumes the campaign. Annotators may still finish their open assignments."""
    if not campaign.is_ready:
        raise Refusal(f"{campaign} has not opened yet. Wait for its job, or create it again.")
    campaign.is_paused = paused
    campaign.save(update_fields=["is_paused"])


@transaction.atomic
def save_settings(campaign: Campaign, changed: Iterable[str]) -> None:
    fields = list(changed)
    if {"cap", "completion_code", "completion_url"}.intersection(fields):
        check_crowd_link(campaign)
    rules = [name for name in fields if name in TAG_RULES]
    if rules and campaign.assignments.counted().exists():
        stored = Campaign.objects.get(pk=campaign.pk)
        for name in rules:
            campaign.earlier_rules.setdefault(name, []).append(str(getattr(stored, name)))
    campaign.save(update_fields=[*fields, "earlier_rules"])
    if rules:
        _check_known_tags(campaign)
    if "consent_text" in fields:
        consent.record_text(campaign)
    if "annotators_per_item" in fields:
        seats.resize(campaign)


def _check_known_tags(campaign: Campaign) -> None:
    checks = [(task, task.known_tags) for task in campaign.tasks.checks()]
    for task, known in [*checks, *((one.task, one.known_tags) for one in campaign.practices.all())]:
        try:
            curation.pickable(task, known or ())
        except Refusal as refusal:
            item = task.item.external_id
            raise Refusal(f"First change the known tags of “{item}”. {refusal}") from None


def jobs_of(campaign: Campaign) -> JobQuerySet:
    return campaign.dataset.jobs.filter(arguments__campaign=campaign.pk)


def delete(campaign: Campaign) -> None:
    """Deletes the campaign and its tags. The golds that were frozen from it are kept."""
    jobs = jobs_of(campaign)
    with transaction.atomic():
        campaign.dataset.lock()
        usage.refuse_if_any(usage.blocking(jobs.under_way()), campaign)
        uploads = [job.arguments["upload"] for job in jobs if "upload" in job.arguments]
        jobs.delete()
        Campaign.objects.filter(pk=campaign.pk).delete()
    for upload in uploads:
        default_storage.delete(upload)

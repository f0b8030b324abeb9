"""The job that creates the tasks of a new campaign."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.campaigns import actions as campaign_actions
from annotation.campaigns.settings import check_texts, tidy_texts
from annotation.models import Campaign, Offer, Task
from annotation.study import consent, practice
from annotation.work.curation import add_check, follow_exclusions
from corpus.analyses import analysis_stage
from corpus.golds.versions import RESERVED_NAMES
from corpus.models import Item
from corpus.orders import ITEM_ORDERS
from corpus.tag_sources import RUNS, TAG_SOURCES
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.names import checked_name

ITEMS_PER_STEP = 100


def _chosen_items(job: Job) -> Iterator[list[int]]:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    items = campaign.kind.eligible_items.exclude(analysis=None)
    if split := job.arguments["split"]:
        items = items.filter(split=split)
    if runs := job.arguments["runs"]:
        items = TAG_SOURCES[RUNS].tagged_by_all(items, runs)
    ids = list(items.values_list("pk", flat=True))
    if ranked := job.arguments["ranked"]:
        eligible = set(ids)
        ids = [pk for pk in ranked if pk in eligible]
    return batched(ids[: job.arguments["limit"]], ITEMS_PER_STEP)


def _add_tasks(job: Job, item_ids: list[int]) -> None:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    items = list(Item.objects.filter(pk__in=item_ids).select_related("analysis"))
    offers = campaign.kind.offers(items, job.arguments["runs"])
    seats = campaign.annotators_per_item
    positions = {item: place for place, item in enumerate(job.arguments["ranked"])}
    with transaction.atomic():
        campaign.dataset.lock()
        if campaign.tasks.filter(item__in=item_ids).exists():
            return  # An earlier attempt at this step has already created these tasks.
        tasks = Task.objects.bulk_create(
            Task(
                campaign=campaign,
                item=item,
                position=positions.get(item.pk, item.position),
                seats=seats,
            )
            for item in offers
        )
        for task, offer in zip(tasks, offers.values(), strict=True):
            offer.task = task
        Offer.objects.bulk_create(offers.values())


def _copy_known_tags(source: Campaign, campaign: Campaign) -> list[str]:
    """Copies checks and practice pictures, and returns the ids of those that it could not."""
    checks = source.tasks.checks_in_use()
    pictures = [(task, None) for task in checks] + [(p.task, p) for p in source.practices.in_use()]
    not_copied = []
    for task, picture in pictures:
        item_id = task.item.external_id
        try:
            if picture:
                practice.add(campaign, item_id, picture.known_tags, picture.explanation)
            else:
                add_check(campaign, item_id, task.known_tags or ())
        except Refusal:
            not_copied.append(item_id)
    return not_copied


def _open(job: Job, chunk: None) -> None:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    if source := Campaign.objects.filter(pk=job.arguments["copy"]).first():
        campaign.not_copied = _copy_known_tags(source, campaign)
    # Items may have been excluded while this job was cancelled.
    follow_exclusions(campaign.dataset)
    campaign.size, campaign.is_ready = campaign.tasks.wanted().count(), True
    campaign.save(update_fields=["not_copied", "size", "is_ready"])


PREPARE_CAMPAIGN = JobKind(
    "campaign",
    (
        analysis_stage(weight=20),
        Stage("tasks", "Finding phrases", _add_tasks, _chosen_items, weight=79),
        Stage("open", "Opening", _open),
    ),
)


@transaction.atomic
def start_campaign(
    campaign: Campaign,
    *,
    split: str = "",
    limit: int | None = None,
    order: str = "",
    copy: Campaign | None = None,
    **job_fields: Any,
) -> Job:
    """Saves a new campaign over the dataset's items, or over the first `limit` of one split."""
    if checked_name(campaign.name) in RESERVED_NAMES:
        raise Refusal(
            f"“{campaign}” is the name of a gold that Picturable makes. Choose another.",
            field="name",
        )
    for earlier in Campaign.objects.filter(name=campaign.name, is_ready=False):
        # The earlier campaign's preparation was interrupted, so it holds nobody's work.
        campaign_actions.delete(earlier)
    try:
        tidy_texts(campaign)
        campaign.full_clean()
        check_texts(campaign)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refusal(messages[0], field=field) from error
    if limit is not None and limit < 1:
        raise Refusal("A campaign needs at least one item.", field="limit")
    campaign.dataset.lock()
    if campaign.dataset.is_gaining_items:
        raise Refusal(f"Pictures are still being added to {campaign.dataset}. Try again shortly.")
    if not campaign.dataset.items.exists():
        raise Refusal(f"{campaign.dataset} has no items.")
    if not campaign.kind.eligible_items.exists():
        raise Refusal(
            f"No picture of {campaign.dataset} has a text to pick words from. Let people give "
            "their own words.",
            field="own_words",
        )
    if split and not campaign.dataset.items.filter(split=split).exists():
        raise Refusal(f"{campaign.dataset} has no {split} split.", field="split")
    runs = campaign.kind.run_ids(split)
    ranked = ITEM_ORDERS[order].item_ids(campaign.dataset) if order else []
    campaign.sampled = ITEM_ORDERS[order].label if order else ""
    campaign.save()
    consent.record_text(campaign)
    campaign.job = lifecycle.start(
        PREPARE_CAMPAIGN,
        title=f"Prepare campaign {campaign}",
        subject=campaign.dataset.job_subject,
        arguments={
            "campaign": campaign.pk,
            "split": split,
            "limit": limit,
            "ranked": ranked,
            "runs": runs,
            "copy": copy and copy.pk,
        },
        result_url=campaign.get_absolute_url(),
        **job_fields,
    )
    campaign.save(update_fields=["job"])
    return campaign.job

"""The job that creates the tasks of a new campaign."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.campaigns import actions as campaign_actions
from annotation.campaigns import pools
from annotation.campaigns.instructions import JUDGING_INSTRUCTIONS
from annotation.models import Campaign, Offer, Task
from annotation.work.review import follow_exclusions
from annotation.work.spans import group_spans
from corpus.analyses import analysis_stage, phrases_of
from corpus.golds.versions import CAPTIONS
from corpus.models import Dataset, Item
from corpus.orders import ITEM_ORDERS
from corpus.tag_sources import RUNS, TAG_SOURCES
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from knowledge.models import Knowledge
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.names import checked_name

ITEMS_PER_STEP = 100
JUDGES_PER_ITEM = 3


def _chosen_items(job: Job) -> Iterator[list[int]]:
    items = Campaign.objects.get(pk=job.arguments["campaign"]).dataset.items.exclude(analysis=None)
    if split := job.arguments["split"]:
        items = items.filter(split=split)
    if runs := job.arguments.get("runs"):
        items = TAG_SOURCES[RUNS].tagged_by_all(items, runs)
    ids = list(items.values_list("pk", flat=True))
    if ranked := job.arguments.get("ranked"):
        eligible = set(ids)
        ids = [pk for pk in ranked if pk in eligible]
    return batched(ids[: job.arguments["limit"]], ITEMS_PER_STEP)


def _add_tasks(job: Job, item_ids: list[int]) -> None:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    items = list(Item.objects.filter(pk__in=item_ids).select_related("analysis"))
    offers = _pools(job, campaign, items) if campaign.is_judging else _candidates(campaign, items)
    seats = campaign.annotators_per_item
    positions = {item: place for place, item in enumerate(job.arguments.get("ranked", ()))}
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


def _candidates(campaign: Campaign, items: list[Item]) -> dict[Item, Offer]:
    phrases = phrases_of(items, campaign.phrases)
    grouped = {item: group_spans(item.analysis.text, phrases[item.pk]) for item in items}
    return {item: Offer(words=words, phrases=spans) for item, (words, spans) in grouped.items()}


def _pools(job: Job, campaign: Campaign, items: list[Item]) -> dict[Item, Offer]:
    rankings = TAG_SOURCES[RUNS].rankings(job.arguments["runs"], [item.pk for item in items])
    return {
        item: Offer(words=[], phrases=[], pool=pool)
        for item in items
        if (pool := pools.pooled(rankings[item.pk], campaign.pool_depth, item.key))
    }


def _open(job: Job, chunk: None) -> None:
    # Items may have been excluded while this job was cancelled.
    follow_exclusions(Dataset.of_job(job))
    Campaign.objects.filter(pk=job.arguments["campaign"]).update(is_ready=True)


PREPARE_CAMPAIGN = JobKind(
    "campaign",
    (
        analysis_stage(weight=20),
        Stage("tasks", "Finding phrases", _add_tasks, _chosen_items, weight=79),
        Stage("open", "Opening", _open),
    ),
)


def new_campaign(dataset: Dataset, **settings: Any) -> Campaign:
    """Returns an unsaved campaign, with the defaults that suit its dataset and its kind."""
    defaults = {"phrases": Knowledge.default(Knowledge.Kind.PHRASES, dataset.main_language)}
    judging = {"instructions": JUDGING_INSTRUCTIONS, "annotators_per_item": JUDGES_PER_ITEM}
    return Campaign(dataset=dataset, **(judging if settings.get("judges") else defaults) | settings)


@transaction.atomic
def start_campaign(
    campaign: Campaign,
    *,
    split: str = "",
    limit: int | None = None,
    order: str = "",
    **job_fields: Any,
) -> Job:
    """Saves a new campaign over the dataset's items, or over the first `limit` of one split."""
    if checked_name(campaign.name) == CAPTIONS:
        raise Refusal(f"“{CAPTIONS}” is the name of the gold that an import makes. Choose another.")
    for earlier in Campaign.objects.filter(name=campaign.name, is_ready=False):
        # The earlier campaign's preparation was interrupted, so it holds nobody's work.
        campaign_actions.delete(earlier)
    try:
        campaign.full_clean()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refusal(f"{field.replace('_', ' ').capitalize()}: {messages[0]}") from error
    if limit is not None and limit < 1:
        raise Refusal("A campaign needs at least one item.")
    campaign.dataset.lock()
    if campaign.dataset.is_gaining_items:
        raise Refusal(f"Pictures are still being added to {campaign.dataset}. Try again shortly.")
    if not campaign.dataset.items.exists():
        raise Refusal(f"{campaign.dataset} has no items.")
    if split and not campaign.dataset.items.filter(split=split).exists():
        raise Refusal(f"{campaign.dataset} has no {split} split.")
    runs = _judged_runs(campaign, split) if campaign.is_judging else []
    ranked = ITEM_ORDERS[order].item_ids(campaign.dataset) if order else []
    campaign.sampled = ITEM_ORDERS[order].label if order else ""
    campaign.save()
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
        },
        result_url=campaign.get_absolute_url(),
        **job_fields,
    )
    campaign.save(update_fields=["job"])
    return campaign.job


def _judged_runs(campaign: Campaign, split: str) -> list[int]:
    runs = pools.run_ids_of(campaign.dataset, campaign.judges, campaign.pool_depth)
    items = campaign.dataset.items.filter(split=split) if split else campaign.dataset.items.all()
    if not TAG_SOURCES[RUNS].tagged_by_all(items, runs).exists():
        raise Refusal(f"No item{f' of {split}' if split else ''} was tagged by all of these runs.")
    return runs

"""The jobs that freeze a campaign, replace its frozen versions, and delete it."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.urls import reverse

from annotation.campaigns import actions, freezing, replacing
from annotation.campaigns.votes import VoteRules
from annotation.models import Campaign, Task
from common import deletions
from jobs import lifecycle, usage
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.batches import batched


def start_freezing(
    campaign: Campaign, as_default: bool | None, rules: VoteRules, **job_fields: Any
) -> Job:
    freezing.check_ready(campaign, rules)
    return lifecycle.start(
        FREEZE,
        title=f"Freeze campaign {campaign}",
        subject=campaign.dataset.job_subject,
        arguments={"campaign": campaign.pk, "as_default": as_default, **rules.protocol},
        result_url=reverse("freeze-campaign", args=[campaign.name]),
        **job_fields,
    )


def rules_to_offer(campaign: Campaign) -> VoteRules:
    """Rules that have just been refused come back, so that nobody has to type them again."""
    last = actions.jobs_of(campaign).filter(kind=FREEZE.name).last()
    return (
        VoteRules.of(last.arguments) if last and last.error_field else freezing.last_rules(campaign)
    )


def _freeze(job: Job, chunk: None) -> None:
    campaign = Campaign.objects.get(pk=job.arguments["campaign"])
    rules = VoteRules.of(job.arguments)
    frozen = freezing.freeze(campaign, as_default=job.arguments["as_default"], rules=rules)
    outcome = f"The tags are frozen as {frozen}. {campaign.kind.default_note(frozen)}"
    Job.objects.filter(pk=job.pk).update(result_url=frozen.get_absolute_url(), outcome=outcome)


def start_replacing(campaign: Campaign) -> None:
    """Starts the job that makes the versions without those who have withdrawn."""
    lifecycle.start(
        REPLACEMENT,
        title=f"Make the next version of {campaign}, without withdrawn answers",
        subject=campaign.dataset.job_subject,
        arguments={"campaign": campaign.pk},
        result_url=reverse("golds", args=[campaign.dataset.name]),
    )


def _replace_retired(job: Job, chunk: None) -> None:
    replacing.replace_retired(Campaign.objects.get(pk=job.arguments["campaign"]))


@transaction.atomic
def start_deletion(campaign: Campaign, **job_fields: Any) -> Job:
    """Deletes the campaign in steps, between which others can write. Its name is free at once."""
    campaign.dataset.lock()
    usage.refuse_if_any(usage.blocking(actions.jobs_of(campaign).under_way()), campaign)
    title, outcome = f"Delete campaign {campaign}", f"Deleted {campaign}."
    campaign.name, campaign.is_ready = deletions.name_meanwhile(campaign.pk), False
    campaign.invitation_secret = campaign.crowd_secret = ""
    campaign.save()
    return lifecycle.start(
        DELETION,
        title=title,
        outcome=outcome,
        subject=campaign.dataset.job_subject,
        # Under the name "campaign", the job would count as one that the deletion must wait for.
        arguments={"deleted": campaign.pk},
        result_url=reverse("campaigns"),
        **job_fields,
    )


def _tasks(job: Job) -> Iterator[list[int]]:
    ids = Task.objects.filter(campaign=job.arguments["deleted"]).values_list("pk", flat=True)
    return batched(ids.iterator(), deletions.ROWS_PER_STEP)


def _delete_tasks(job: Job, task_ids: list[int]) -> None:
    Task.objects.filter(pk__in=task_ids).delete()


def _delete_the_rest(job: Job, chunk: None) -> None:
    for campaign in Campaign.objects.filter(pk=job.arguments["deleted"]):
        actions.delete(campaign)


FREEZE = JobKind("freeze", (Stage("freeze", "Freezing", _freeze),))
REPLACEMENT = JobKind("replacement", (Stage("replace", "Copying answers", _replace_retired),))
DELETION = JobKind(
    "campaign deletion",
    (
        Stage("tasks", "Deleting answers", _delete_tasks, _tasks, weight=9),
        Stage("rest", "Tidying", _delete_the_rest),
    ),
)

"""An admin's actions on a whole campaign: freeze, pause, change and delete."""

from collections import defaultdict
from collections.abc import Iterable

from django.core.files.storage import default_storage
from django.db import transaction

from annotation.models import Annotator, Campaign, Tag
from annotation.work import seats
from corpus.golds.versions import make_gold
from corpus.models import Gold
from jobs import usage
from picturable.errors import Refusal
from picturable.text.profiles import Profile


def freeze(campaign: Campaign) -> Gold:
    """Makes a gold from all counted answers. The campaign stays open and may be frozen again."""
    work = campaign.assignments.counted()
    # A single query reads the tags, so an answer that arrives meanwhile is either wholly included
    # or wholly left out.
    tags = Tag.objects.filter(assignment__in=work).values_list(
        "assignment__task__item_id", "assignment_id", "text"
    )
    tags_by_item: defaultdict[int, defaultdict[int, list[str]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for item_id, assignment_id, text in tags.iterator():
        tags_by_item[item_id][assignment_id].append(text)
    if not tags_by_item:
        raise Refusal(
            f"Nobody has tagged anything in {campaign} yet, so there is nothing to freeze."
        )
    votes = {item_id: list(voters.values()) for item_id, voters in tags_by_item.items()}
    by_model = work.filter(annotator__kind=Annotator.Kind.MODEL).exists()
    origin = Gold.Origin.MODEL if by_model else Gold.Origin.PEOPLE
    return make_gold(
        campaign.dataset, campaign.name, votes, origin, Profile.NOUNS_AND_PHRASES, campaign.sampled
    )


def set_paused(campaign: Campaign, paused: bool) -> None:
    """Pauses or resumes the campaign. Annotators may still finish their open assignments."""
    if not campaign.is_ready:
        raise Refusal(f"{campaign} has not opened yet. Wait for its job, or create it again.")
    campaign.is_paused = paused
    campaign.save(update_fields=["is_paused"])


@transaction.atomic
def save_settings(campaign: Campaign, changed: Iterable[str]) -> None:
    fields = list(changed)
    campaign.save(update_fields=fields)
    if "annotators_per_item" in fields:
        seats.resize(campaign)


def delete(campaign: Campaign) -> None:
    """Deletes the campaign and its tags. The golds that were frozen from it are kept."""
    jobs = campaign.dataset.jobs.filter(arguments__campaign=campaign.pk)
    with transaction.atomic():
        campaign.dataset.lock()
        usage.refuse_if_any(usage.blocking(jobs.under_way()), campaign)
        uploads = [job.arguments["upload"] for job in jobs if "upload" in job.arguments]
        jobs.delete()
        Campaign.objects.filter(pk=campaign.pk).delete()
    for upload in uploads:
        default_storage.delete(upload)

"""Leaving a study. What the person gave is deleted, and what they earned is kept."""

from django.db import transaction
from django.db.models import Min
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.campaigns.freezing import voter_id
from annotation.models import ANSWERED, STANDING, Annotator, Campaign, Enrolment, State, Tag
from annotation.work import seats
from corpus.models import Gold, JudgmentSet


@transaction.atomic
def withdraw(campaign: Campaign, annotator: Annotator) -> Enrolment:
    campaign.dataset.lock()
    Annotator.objects.select_for_update(no_key=True).get(pk=annotator.pk)
    enrolments = Enrolment.objects.select_for_update()
    enrolment, _ = enrolments.get_or_create(campaign=campaign, annotator=annotator)
    if enrolment.withdrawn_at:
        return enrolment
    frozen = _judgments_with(campaign, annotator) + _golds_with(campaign, annotator)
    for version in frozen:
        version.holds_withdrawn = True
        version.save(update_fields=["holds_withdrawn"])
    _delete_work(campaign, annotator)
    enrolment.practice_answers.all().delete()
    enrolment.answers_before = enrolment.answers_after = None
    enrolment.withdrawn_at, enrolment.frozen_in = timezone.now(), list(map(str, frozen))
    enrolment.name_digest = digest_of_name(str(annotator))
    enrolment.save()
    return enrolment


def digest_of_name(name: str) -> str:
    return salted_hmac("withdrawal", name, algorithm="sha256").hexdigest()


def _delete_work(campaign: Campaign, annotator: Annotator) -> None:
    work = campaign.assignments.filter(annotator=annotator)
    for assignment in work.filter(state__in=(State.OPEN, *STANDING)).select_for_update():
        assignment.state = State.WITHDRAWN if assignment.state in STANDING else State.EXPIRED
        assignment.save(update_fields=["state"])
        seats.give_up(assignment)
    Tag.objects.filter(assignment__in=work).delete()
    # A skip's reason is the person's own text.
    work.exclude(state__in=(State.WITHDRAWN, State.REJECTED)).delete()


def _golds_with(campaign: Campaign, annotator: Annotator) -> list[Gold | JudgmentSet]:
    items = campaign.assignments.filter(annotator=annotator).values("task__item")
    golds = campaign.dataset.golds.filter(name=campaign.name, created_at__gte=campaign.created_at)
    return [
        gold
        for gold in golds.order_by("pk")
        if any(
            voter["id"] == voter_id(annotator.pk)
            for voters in gold.entries.filter(item__in=items).values_list("voters", flat=True)
            for voter in voters or ()
        )
    ]


def _judgments_with(campaign: Campaign, annotator: Annotator) -> list[Gold | JudgmentSet]:
    """Judgments record no authors, so every version since the person's first answer counts."""
    answers = campaign.assignments.filter(annotator=annotator, state__in=ANSWERED)
    if not answers.exists():
        return []
    since = answers.aggregate(first=Min("answered_at"))["first"] or campaign.created_at
    return list(campaign.dataset.judgment_sets.filter(name=campaign.name, created_at__gte=since))

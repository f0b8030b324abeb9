"""Leaving a study. What the person gave is deleted, and what they earned is kept."""

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.campaigns import jobs
from annotation.campaigns.replacing import retire_versions
from annotation.models import STANDING, Annotator, Campaign, Enrolment, State, Tag
from annotation.work import seats


@transaction.atomic
def withdraw(campaign: Campaign, annotator: Annotator) -> Enrolment:
    campaign.dataset.lock()
    Annotator.objects.select_for_update(no_key=True).get(pk=annotator.pk)
    enrolments = Enrolment.objects.select_for_update()
    enrolment, _ = enrolments.get_or_create(campaign=campaign, annotator=annotator)
    if enrolment.withdrawn_at:
        return enrolment
    retired = retire_versions(campaign, annotator)
    _delete_work(campaign, annotator)
    enrolment.practice_answers.all().delete()
    enrolment.answers_before = enrolment.answers_after = None
    enrolment.withdrawn_at, enrolment.frozen_in = timezone.now(), list(map(str, retired))
    enrolment.name_digest = digest_of_name(str(annotator))
    enrolment.save()
    if retired:
        jobs.start_replacing(campaign)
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

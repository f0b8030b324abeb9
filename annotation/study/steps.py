"""Which step a person must take before they are given a picture."""

from enum import StrEnum

from django.urls import reverse

from annotation.models import ANSWERED, Campaign, Enrolment
from annotation.work import queries
from picturable.errors import Forbidden


class Step(StrEnum):
    """Each value names the step's page."""

    CONSENT = "consent"
    QUESTIONS_BEFORE = "questions-before"
    PRACTICE = "practice"
    ENDED = "ended"


def enrolment_of(campaign: Campaign, annotator: int) -> Enrolment:
    """The enrolment is unsaved if the person has taken no step yet."""
    stored = campaign.enrolments.filter(annotator=annotator).first()
    return stored or Enrolment(campaign=campaign, annotator_id=annotator)


def locked_enrolment(campaign: Campaign, annotator: int) -> Enrolment:
    enrolments = Enrolment.objects.select_for_update()
    enrolment, _ = enrolments.get_or_create(campaign=campaign, annotator_id=annotator)
    if enrolment.withdrawn_at:
        raise Forbidden("You have withdrawn from this study.")
    return enrolment


def due(campaign: Campaign, annotator: int) -> Step | None:
    asks_first = campaign.consent_text or campaign.questions_before or campaign.pass_mark
    if not (asks_first or queries.has_practice_or_withdrawal(campaign.pk, annotator)):
        return None
    enrolment = enrolment_of(campaign, annotator)
    if enrolment.withdrawn_at or enrolment.passed_practice is False:
        return Step.ENDED
    if campaign.consent_text and enrolment.consent_version != campaign.consent_version:
        return Step.CONSENT
    if campaign.questions_before and enrolment.answers_before is None:
        return Step.QUESTIONS_BEFORE
    # Practice that is added to a running campaign is only for those who have not begun.
    answers = campaign.assignments.filter(annotator=annotator, state__in=ANSWERED)
    if enrolment.passed_practice is None and campaign.practices.exists() and not answers.exists():
        return Step.PRACTICE
    return None


def check_none_is_due(campaign: Campaign, annotator: int) -> None:
    step = due(campaign, annotator)
    if step is Step.ENDED:
        raise Forbidden("Your part in this study has ended.")
    if step:
        address = reverse(step, args=[campaign.name])
        raise Forbidden(f"This study has a step before the pictures. Take it at {address}")

"""Which step a person must take before they are given a picture."""

from enum import StrEnum

from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.models import ANSWERED, Campaign, Ending, Enrolment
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
    enrolment = enrolments.get_or_create(campaign=campaign, annotator_id=annotator)[0]
    if enrolment.withdrawn_at:
        raise Forbidden(_("You have withdrawn from this study."))
    return enrolment


def due(campaign: Campaign, annotator: int) -> Step | None:
    asks_first = campaign.consent_text or campaign.questions_before or campaign.pass_mark
    if not (asks_first or queries.has_practice_or_ending(campaign.pk, annotator)):
        return None
    enrolment = enrolment_of(campaign, annotator)
    # Someone who has declined may read the form again.
    if enrolment.ending not in (None, Ending.DECLINED):
        return Step.ENDED
    if campaign.consent_text and enrolment.consent_version != campaign.consent_version:
        return Step.CONSENT
    if campaign.questions_before and enrolment.answers_before is None:
        return Step.QUESTIONS_BEFORE
    # Practice that is added to a running campaign is only for those who have not begun.
    answers = campaign.assignments.filter(annotator=annotator, state__in=ANSWERED)
    has_to_practise = enrolment.passed_practice is None and campaign.practices.in_use().exists()
    if has_to_practise and not answers.exists():
        return Step.PRACTICE
    return None


def check_none_is_due(campaign: Campaign, annotator: int) -> None:
    step = due(campaign, annotator)
    if step is Step.ENDED:
        raise Forbidden(_("Your part in this study has ended."))
    if step:
        address = reverse(step, args=[campaign.name])
        message = _("This study has a step before the pictures. Take it at %(address)s")
        raise Forbidden(message % {"address": address})

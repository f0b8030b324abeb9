"""The pages that people see before and after the pictures."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from annotation.forms import QuestionnaireForm
from annotation.models import (
    PAID,
    STANDING,
    Annotator,
    Campaign,
    Enrolment,
    Practice,
    PracticeAnswer,
)
from annotation.people import admission
from annotation.study import consent, practice, questionnaires, steps, withdrawal
from annotation.study.endings import way_out
from annotation.study.questionnaires import When
from annotation.study.steps import Step
from annotation.work import claims, completions
from annotation.work.details import WorkDetails
from common.deletions import conflict_if_deleted
from common.forms import post_data
from common.lanes import Lane, lane
from common.languages import speak
from common.web import public_address
from picturable.errors import Conflict, Refusal

# A browser does not follow a form to another site, so the page after a form has to take it there.
AFTER_A_FORM = "sent"


def campaign_and_annotator(request: SignedInRequest, name: str) -> tuple[Campaign, Annotator]:
    campaign = Campaign.named(name)
    speak(request, campaign.page_language)
    admission.check_member(campaign, request.user)
    return campaign, admission.annotator_of(request.user)


def to_completion(campaign: Campaign) -> HttpResponse:
    return redirect(f"{reverse('completion', args=[campaign.name])}?{AFTER_A_FORM}")


@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
def consent_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign, annotator = campaign_and_annotator(request, name)
    if not campaign.consent_text:
        return redirect("tag", name)
    is_due = steps.due(campaign, annotator.pk) is Step.CONSENT
    decision = request.POST.get("decision")
    if decision in ("agree", "decline"):
        try:
            version = request.POST.get("version", "")
            with conflict_if_deleted(campaign):
                consent.decide(campaign, annotator.pk, version, agrees=decision == "agree")
        except Conflict as conflict:
            messages.warning(request, str(conflict))
            return redirect(Step.CONSENT, name)
        return redirect("tag" if decision == "agree" else Step.ENDED, name)
    context = {
        "campaign": campaign,
        "is_due": is_due,
        "has_changed": is_due and steps.enrolment_of(campaign, annotator.pk).consent_version,
        "withdrawal_address": public_address(request, reverse("withdraw", args=[name])),
    }
    return render(request, "annotation/consent.html", context)


@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
def questions_page(request: SignedInRequest, name: str, when: When) -> HttpResponse:
    campaign, annotator = campaign_and_annotator(request, name)
    onwards = redirect("tag", name) if when == "before" else _after_the_work(campaign, annotator)
    if not _are_due(campaign, annotator, when):
        return onwards
    form = QuestionnaireForm(questionnaires.questions_of(campaign, when), post_data(request))
    if form.is_valid():
        with conflict_if_deleted(campaign):
            questionnaires.save(campaign, annotator.pk, when, form.answers())
        return onwards
    context = {"campaign": campaign, "form": form, "when": when}
    return render(request, "annotation/questions.html", context)


def _are_due(campaign: Campaign, annotator: Annotator, when: When) -> bool:
    if when == "before":
        return steps.due(campaign, annotator.pk) is Step.QUESTIONS_BEFORE
    has_worked = bool(claims.answered_by(annotator, campaign))
    return has_worked and questionnaires.is_due_after(campaign, annotator.pk)


def _after_the_work(campaign: Campaign, annotator: Annotator) -> HttpResponse:
    return to_completion(campaign) if annotator.is_crowd else redirect("my-work")


@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
def practice_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign, annotator = campaign_and_annotator(request, name)
    is_due = steps.due(campaign, annotator.pk) is Step.PRACTICE
    if not (is_due and (due := practice.next_for(campaign, annotator.pk))):
        return redirect("tag", name)
    picture, attempt = due
    context = practice_context(picture) | {
        "submit_address": reverse(
            "api:practice", args=[name, picture.pk], query={"attempt": attempt}
        ),
        "next_address": reverse("practice-feedback", args=[name, picture.pk]),
    }
    return render(request, "annotation/tag.html", context)


def practice_context(picture: Practice) -> dict[str, Any]:
    practices = list(picture.campaign.practices.in_use())
    done, work = practices.index(picture), WorkDetails.without_assignment(picture.task)
    return {
        "campaign": picture.campaign,
        "work": work.as_json(f"practice-{picture.pk}", done, len(practices)),
        "is_practice": True,
        "is_new_here": not done,
    }


@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
def feedback_page(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    campaign, annotator = campaign_and_annotator(request, name)
    own = PracticeAnswer.objects.filter(
        enrolment__campaign=campaign, enrolment__annotator=annotator
    )
    answer = get_object_or_404(own, practice=pk)
    context = {
        "campaign": campaign,
        "practice": answer.practice,
        # The known tags are shown only after the last try.
        "feedback": practice.feedback_on(answer.practice, answer.tags) if answer.is_final else None,
        "next_address": reverse("tag", args=[name]),
    }
    return render(request, "annotation/feedback.html", context)


@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
def withdrawal_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign, annotator = Campaign.named(name), admission.annotator_of(request.user)
    speak(request, campaign.page_language)
    # Someone who was taken off the campaign may still withdraw from it.
    if not campaign.annotators().filter(pk=annotator.pk).exists():
        admission.check_member(campaign, request.user)
    if not campaign.consent_version:
        raise Refusal(_("This study has no consent form. To withdraw, write to its organiser."))
    if request.method == "POST":
        withdrawal.withdraw(campaign, annotator)
    enrolment = steps.enrolment_of(campaign, annotator.pk)
    if enrolment.withdrawn_at:
        return _ending(request, enrolment)
    return render(request, "annotation/withdraw.html", {"campaign": campaign})


@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
def ended_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign, annotator = campaign_and_annotator(request, name)
    enrolment = steps.enrolment_of(campaign, annotator.pk)
    if enrolment.ending is None:
        return redirect("tag", name)
    if not enrolment.withdrawn_at and completions.is_completed(campaign, annotator.pk):
        return to_completion(campaign)
    return _ending(request, enrolment)


def _ending(request: SignedInRequest, enrolment: Enrolment) -> HttpResponse:
    campaign, annotator = enrolment.campaign, enrolment.annotator
    assert enrolment.ending is not None
    # Someone who has finished has been sent back already, with the completion code.
    is_completed = completions.is_completed(campaign, annotator.pk)
    work = annotator.assignments.filter(campaign=campaign)
    context = {
        "campaign": campaign,
        "enrolment": enrolment,
        "has_worked": enrolment.paid_steps or work.filter(state__in=PAID).exists(),
        "has_answers": work.filter(state__in=STANDING).exists(),
        "is_crowd": annotator.is_crowd,
        "way_out": None if is_completed else way_out(campaign, enrolment.ending),
    }
    return render(request, "annotation/ended.html", context)

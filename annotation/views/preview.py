"""An admin's walk through a campaign as a participant. Its place is in the address alone."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from annotation.campaigns.kinds import Judging, Tagging
from annotation.campaigns.pools import shuffled
from annotation.forms import ParticipantForm, QuestionnaireForm
from annotation.models import Campaign, Ending, Enrolment, Task
from annotation.study import practice, questionnaires
from annotation.study.endings import way_out
from annotation.study.questionnaires import When
from annotation.views.study import practice_context
from annotation.work.claims import Claim
from annotation.work.details import WorkDetails
from common.languages import speak
from common.web import ids_in, public_address
from picturable.errors import Refusal

PICTURES_SHOWN = 2


class Page(NamedTuple):
    template: str
    context: dict[str, Any]


@requires(Role.ADMIN)
def preview(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    if not campaign.is_ready:
        raise Refusal(f"{campaign} is still being prepared.")
    speak(request, campaign.page_language)
    pages = list(_pages(request, campaign))
    [number] = ids_in([request.GET.get("page", "")]) or [0]
    number = min(number, len(pages) - 1)
    next_address = f"{request.path}?page={number + 1}"
    page = pages[number]
    if request.POST.get("decision") == "decline":
        page = Page(
            "ended",
            {
                "enrolment": Enrolment(has_declined=True),
                "is_crowd": True,
                "way_out": way_out(campaign, Ending.DECLINED),
            },
        )
    elif request.method == "POST":
        return redirect(next_address)
    shared = {
        "campaign": campaign,
        "preview": {"number": number + 1, "of": len(pages)},
        "next_address": next_address,
    }
    return render(request, f"annotation/{page.template}.html", shared | page.context)


def _pages(request: SignedInRequest, campaign: Campaign) -> Iterator[Page]:
    yield Page("crowd", {"form": ParticipantForm(None, "preview")})
    if campaign.consent_text:
        address = public_address(request, reverse("withdraw", args=[campaign.name]))
        yield Page("consent", {"is_due": True, "withdrawal_address": address})
    yield from _questions(campaign, "before")
    for picture in campaign.practices.in_use():
        yield Page("tag", practice_context(picture) | _checked_at(picture.task))
        feedback = practice.feedback_on(picture, request.GET.getlist("tag"))
        yield Page("feedback", {"practice": picture, "feedback": feedback})
    shown = min(PICTURES_SHOWN, campaign.cap or PICTURES_SHOWN)
    for done, task in enumerate(campaign.tasks.wanted().order_by("pk")[:shown]):
        yield PICTURE_PAGES[campaign.kind_name](task, done)
    yield from _questions(campaign, "after")
    yield Page("complete", {})


def _questions(campaign: Campaign, when: When) -> Iterator[Page]:
    if questions := questionnaires.questions_of(campaign, when):
        yield Page("questions", {"form": QuestionnaireForm(questions), "when": when})


def _tagging_page(task: Task, done: int) -> Page:
    work = WorkDetails.without_assignment(task)
    as_json = work.as_json(f"preview-{task.pk}", done, task.campaign.cap)
    return Page("tag", {"work": as_json, "is_new_here": not done} | _checked_at(task))


def _judging_page(task: Task, done: int) -> Page:
    work = WorkDetails.without_assignment(task)
    shown = {"claim": Claim(0, done), "work": work, "pool": shuffled(work.pool, task.pk)}
    return Page("judge", shown | {"picture": task.item.picture})


PICTURE_PAGES = {Tagging.name: _tagging_page, Judging.name: _judging_page}


def _checked_at(task: Task) -> dict[str, Any]:
    return {"submit_address": reverse("api:preview", args=[task.campaign.name, task.pk])}

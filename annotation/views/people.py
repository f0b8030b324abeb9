"""The pages for a campaign's annotators: whom to trust, links to join by, and their consent."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts import credentials, people
from accounts.access import SignedInRequest, requires
from accounts.models import OneTimeLink, Role
from accounts.resending import secret_of_form
from annotation.forms import MembersForm
from annotation.models import Annotator, Campaign
from annotation.people import joining
from annotation.review import exclusions
from annotation.statistics.annotators import annotator_rows, needing_a_look
from annotation.statistics.cache import figures_of
from annotation.study import consent, practice, questionnaires, withdrawal
from annotation.work import checks
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.paging import open_ended_page_of
from common.web import download, public_address
from picturable.formats.csv_files import csv_lines
from picturable.measures.screening import Sign

MAX_DOUBTFUL_SHOWN = 50


@requires(Role.ADMIN)
def people_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    form = MembersForm(post_data(request))
    if form.is_valid():
        with refusals_shown_on(form, "names"), transaction.atomic():
            for person in form.cleaned_data["names"].replace(",", " ").split():
                joining.add_member(campaign, people.find_user(person))
            return redirect("campaign-people", name)
    links = {
        link: public_address(request, reverse(link, args=[secret]))
        for link in joining.LINKS
        if (secret := getattr(campaign, f"{link}_secret"))
    }
    if "crowd" in links:
        placeholders = {name: name for name in joining.SESSION_PARAMETERS}
        placeholders = {campaign.participant_parameter: "PROLIFIC_PID"} | placeholders
        links["crowd"] += "?" + "&".join(
            f"{name}={{{{%{placeholder}%}}}}" for name, placeholder in placeholders.items()
        )
    page = open_ended_page_of(request, campaign.annotators(), 100)
    counted = figures_of(campaign, list(page))
    ids = needing_a_look(campaign, counted.records)
    by_id = campaign.annotators().in_bulk(ids[:MAX_DOUBTFUL_SHOWN])
    doubtful = [by_id[pk] for pk in ids if pk in by_id]
    context = {
        "campaign": campaign,
        "form": form,
        "links": links,
        "page": page,
        "counted": counted,
        "doubtful": annotator_rows(campaign, doubtful, counted.records),
        "doubtful_count": len(ids),
        "people": annotator_rows(campaign, list(page), counted.records),
    }
    return render(request, "annotation/people.html", context)


@require_POST
@requires(Role.ADMIN)
def keep_annotator(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    """Only the signs that the page showed are cleared, so a new one asks for another look."""
    campaign = Campaign.named(name)
    annotator = get_object_or_404(campaign.annotators(), pk=pk)
    signs = [sign for sign in Sign if sign in request.POST.getlist("sign")]
    campaign.enrolments.update_or_create(annotator=annotator, defaults={"cleared_signs": signs})
    outcome = "stays in the gold" if signs else "needs a look again"
    messages.success(request, f"{annotator} {outcome}.")
    return redirect("campaign-people", name)


@require_POST
@requires(Role.ADMIN)
def exclude_annotator(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    campaign = Campaign.named(name)
    annotator = get_object_or_404(campaign.annotators(), pk=pk)
    count = exclusions.exclude_person(campaign, annotator, request.POST.get("reason", ""))
    messages.success(request, exclusions.summary_of(annotator, count))
    return redirect("campaign-people", name)


@require_POST
@requires(Role.ADMIN)
def include_annotator(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    campaign = Campaign.named(name)
    annotator = get_object_or_404(campaign.annotators(), pk=pk)
    messages.success(request, f"{annotator}: {exclusions.include_person(campaign, annotator)}")
    return redirect("campaign-people", name)


@require_POST
@requires(Role.ADMIN)
def let_go_on(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    campaign = Campaign.named(name)
    checks.forgive(campaign, get_object_or_404(campaign.annotators(), pk=pk).pk)
    return redirect("campaign-people", name)


@require_POST
@requires(Role.ADMIN)
def set_link(request: SignedInRequest, name: str, link: str) -> HttpResponse:
    if link not in joining.LINKS:
        raise Http404
    joining.set_link(Campaign.named(name), link, on="on" in request.POST)
    return redirect("campaign-people", name)


@require_POST
@requires(Role.ADMIN)
def let_back_in(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    campaign = Campaign.named(name)
    participants = campaign.annotators().filter(kind=Annotator.Kind.CROWD)
    participant = get_object_or_404(participants, pk=pk)
    if participant.user is None:
        raise Http404
    with secret_of_form(request) as secret:
        path = credentials.issue_link(participant.user, OneTimeLink.Purpose.COME_BACK, secret)
    link = public_address(request, path)
    context = {"campaign": campaign, "participant": participant, "link": link}
    return render(request, "annotation/let_back_in.html", context)


@require_POST
@requires(Role.ADMIN)
def remove_annotator(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    joining.remove_annotator(get_object_or_404(Campaign.named(name).annotators(), pk=pk))
    messages.success(request, "They are removed. Their tags stay, without their name.")
    return redirect("campaign-people", name)


@require_POST
@requires(Role.ADMIN)
def remove_member(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    campaign = Campaign.named(name)
    annotator = get_object_or_404(campaign.annotators(), pk=pk, kind=Annotator.Kind.ACCOUNT)
    joining.remove_member(campaign, annotator)
    messages.success(request, f"{annotator} is no longer a member. Their tags stay.")
    return redirect("campaign-people", name)


@require_POST
@requires(Role.ADMIN)
def withdraw_annotator(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    campaign = Campaign.named(name)
    annotator = get_object_or_404(campaign.annotators(), pk=pk)
    frozen = ", ".join(withdrawal.withdraw(campaign, annotator).frozen_in)
    messages.success(request, f"{annotator} has withdrawn, and their answers are deleted.")
    if frozen:
        messages.warning(request, f"These held their answers, and are out of use: {frozen}.")
    return redirect("campaign-people", name)


@require_POST
@requires(Role.ADMIN)
def practise_again(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    campaign = Campaign.named(name)
    practice.allow_another_try(campaign, get_object_or_404(campaign.annotators(), pk=pk).pk)
    return redirect("campaign-people", name)


@requires(Role.ADMIN)
@lane(Lane.FILES)
def consent_file(request: SignedInRequest, name: str) -> StreamingHttpResponse:
    return download(csv_lines(consent.consent_rows(Campaign.named(name))), f"{name}-consents.csv")


@requires(Role.ADMIN)
@lane(Lane.FILES)
def questionnaire_file(request: SignedInRequest, name: str) -> StreamingHttpResponse:
    rows = questionnaires.answer_rows(Campaign.named(name))
    return download(csv_lines(rows), f"{name}-questionnaires.csv")

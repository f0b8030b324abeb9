"""The pages behind invitation links and crowd links. A GET request changes nothing."""

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import people
from accounts.models import Role, User, new_secret
from annotation.forms import ParticipantForm, SignUpForm
from annotation.people import joining
from common.deletions import conflict_if_deleted
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.languages import remember, speak

BROWSER_COOKIE = "picturable_browser"


@lane(Lane.ANNOTATORS)
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    campaign = joining.campaign_of_link("invitation", secret)
    speak(request, campaign.page_language)
    if isinstance(request.user, User) and request.user.has_account:
        if request.method != "POST":
            return render(request, "annotation/invitation.html", {"campaign": campaign})
        with conflict_if_deleted(campaign):
            joining.add_member(campaign, request.user)
        return redirect("tag", campaign.name)

    form = SignUpForm(post_data(request))
    if form.is_valid():
        # Hashing takes up to a second, which is too long to hold the database's lock for.
        password = make_password(form.cleaned_data["password"])
        with refusals_shown_on(form, "name"), conflict_if_deleted(campaign), transaction.atomic():
            user = people.add_user(form.cleaned_data["name"], Role.ANNOTATOR)
            user.password = password
            user.save()
            joining.add_member(campaign, user)
            auth.login(request, user)
            return redirect("tag", campaign.name)
    return render(request, "annotation/invitation.html", {"campaign": campaign, "form": form})


@lane(Lane.ANNOTATORS)
def crowd(request: HttpRequest, secret: str) -> HttpResponse:
    campaign = joining.campaign_of_link("crowd", secret)
    speak(request, campaign.page_language)
    # The cookie is set before joining, so that a lost response or a double click cannot lock a
    # participant out.
    browser = request.COOKIES.get(BROWSER_COOKIE) or new_secret()
    form = ParticipantForm(post_data(request), _id_in_link(request, campaign.participant_parameter))
    if form.is_valid():
        with (
            refusals_shown_on(form, "participant"),
            conflict_if_deleted(campaign),
            transaction.atomic(),
        ):
            participant_id = form.cleaned_data["participant"]
            user = joining.join_crowd(campaign, participant_id, browser, request.user)
            study_id, session_id = (
                _id_in_link(request, name) for name in joining.SESSION_PARAMETERS
            )
            joining.enter(campaign, user, study_id, session_id)
            auth.login(request, user)
            onwards = redirect("tag", campaign.name)
            remember(onwards, campaign.page_language)
            return onwards
    response = render(request, "annotation/crowd.html", {"campaign": campaign, "form": form})
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(BROWSER_COOKIE, browser, secure=secure, httponly=True, samesite="Lax")
    return response


def _id_in_link(request: HttpRequest, parameter: str) -> str:
    # A link that is opened outside the crowd platform still holds its placeholders.
    value = request.GET.get(parameter, "")
    return value if joining.PARTICIPANT_ID.fullmatch(value) else ""

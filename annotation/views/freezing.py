"""The page on which a campaign is frozen, with its rules on votes."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from annotation.campaigns import freezing, jobs
from annotation.campaigns.synonyms import Suggestion, suggestions_for
from annotation.forms import FreezeForm
from annotation.models import Campaign
from annotation.statistics.annotators import needing_a_look
from annotation.statistics.cache import figures_of
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane


@requires(Role.ADMIN)
def freeze(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    form = FreezeForm(post_data(request), initial=jobs.rules_to_offer(campaign).protocol)
    if form.is_valid():
        with refusals_shown_on(form):
            job = jobs.start_freezing(campaign, form.as_default(), form.rules(), owner=request.user)
            return redirect(job.waiting_url)
    return _page(request, campaign, form)


@require_POST
@requires(Role.ADMIN)
@lane(Lane.MODELS)
def suggest_synonyms(request: SignedInRequest, name: str) -> HttpResponse:
    campaign, form = Campaign.named(name), FreezeForm(request.POST)
    listed = form.data["synonyms"].splitlines()
    found = [
        suggestion for suggestion in suggestions_for(campaign) if suggestion.line not in listed
    ]
    return _page(request, campaign, form, found)


def _page(
    request: SignedInRequest,
    campaign: Campaign,
    form: FreezeForm,
    suggestions: list[Suggestion] | None = None,
) -> HttpResponse:
    as_default = form.as_default()
    counted = figures_of(campaign)
    context = {
        "doubtful_count": len(needing_a_look(campaign, counted.records)),
        "dashboard": counted.dashboard,
        "campaign": campaign,
        "form": form,
        "suggestions": suggestions,
        "becomes_default": freezing.becomes_default(campaign) if as_default is None else as_default,
    }
    status = 422 if form.errors else 200
    return render(request, "annotation/freeze.html", context, status=status)

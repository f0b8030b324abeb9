"""Making and watching campaigns."""

from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from annotation.campaigns import actions as campaign_actions
from annotation.campaigns import freezing, jobs, settings
from annotation.campaigns.forms import NEW_CAMPAIGN_FORMS, SettingsForm
from annotation.campaigns.kinds import Judging, Tagging
from annotation.campaigns.preparation import start_campaign
from annotation.forms import TagImportForm
from annotation.models import Campaign, State
from annotation.statistics.annotators import needing_a_look
from annotation.statistics.cache import figures_of
from annotation.statistics.costs import costs_of
from annotation.statistics.dashboard import disputed
from annotation.tag_files.exports import tag_file
from annotation.tag_files.jobs import MAX_FILE_BYTES, start_tag_import
from annotation.work import seats
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.paging import page_of
from common.web import download
from corpus.golds import secrecy
from corpus.models import HAS_NO_TEXT, Dataset


@requires(Role.RESEARCHER)
def campaign_list(request: SignedInRequest, name: str | None = None) -> HttpResponse:
    dataset = Dataset.named(name) if name else None
    campaigns = dataset.campaigns.all() if dataset else Campaign.objects.all()
    page = page_of(request, campaigns.select_related("dataset"), 30)
    context = {
        "dataset": dataset,
        "datasets": Dataset.objects.all(),
        "page": page,
        "progress": seats.progress_of(list(page)).items(),
    }
    template = "annotation/dataset_campaigns.html" if dataset else "annotation/campaigns.html"
    return render(request, template, context)


@requires(Role.ADMIN)
def new_campaign(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    copy = Campaign.named(request.GET["copy"]) if request.GET.get("copy") else None
    preset = request.GET.get("preset")
    kind_name = Judging.name if "judging" in request.GET else Tagging.name
    campaign = settings.new_campaign(dataset, preset, copy, kind_name)
    form = NEW_CAMPAIGN_FORMS[campaign.kind_name](post_data(request), instance=campaign)
    if form.is_valid():
        with refusals_shown_on(form):
            sample = {name: form.cleaned_data[name] for name in ("split", "limit", "order")}
            start_campaign(campaign, **sample, copy=copy, owner=request.user)
            return redirect(campaign)
    context = {
        "dataset": dataset,
        "form": form,
        "start": "copy" if copy else preset or kind_name,
        "copy": copy,
        "textless_count": 0
        if campaign.own_words
        else dataset.count(dataset.items.filter(HAS_NO_TEXT)),
    }
    return render(request, f"annotation/new_{campaign.kind_name}_campaign.html", context)


@requires(Role.RESEARCHER)
def campaign_dashboard(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    flags = campaign.assignments.filter(state=State.FLAGGED, task__is_withdrawn=False)
    shown = secrecy.shown(campaign.dataset, request.user)
    counted = figures_of(campaign) if campaign.is_ready else None
    figures = counted.dashboard if counted else None
    context = {
        "campaign": campaign,
        "counted": counted,
        "figures": figures,
        "disputed": disputed(campaign, figures, shown) if figures else [],
        "flag_count": flags.count(),
        "withdrawn_count": campaign.tasks.filter(is_withdrawn=True, practice=None).count(),
        "costs": figures and costs_of(campaign, figures.paid, figures.answers_left),
        "withdrawals": campaign.enrolments.withdrawn().select_related("annotator__user"),
        "versions": campaign.frozen_versions.filter(holds_withdrawn=False),
        "doubtful_count": len(needing_a_look(campaign, counted.records)) if counted else 0,
        "rules": freezing.last_rules(campaign),
        "becomes_default": freezing.becomes_default(campaign),
    }
    return render(request, "annotation/dashboard.html", context)


@requires(Role.ADMIN)
def campaign_settings(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    form = SettingsForm(post_data(request), instance=campaign)
    if form.is_valid():
        with refusals_shown_on(form):
            campaign_actions.save_settings(campaign, form.changed_data)
            messages.success(request, "The settings are saved.")
            return redirect(campaign)
    return render(request, "annotation/settings.html", {"campaign": campaign, "form": form})


@require_POST
@requires(Role.ADMIN)
def set_paused(request: SignedInRequest, name: str, paused: bool) -> HttpResponse:
    campaign = Campaign.named(name)
    campaign_actions.set_paused(campaign, paused)
    return redirect(campaign)


@requires(Role.RESEARCHER)
@lane(Lane.FILES)
def export_tags(request: SignedInRequest, name: str, extension: str) -> StreamingHttpResponse:
    campaign = Campaign.named(name)
    shown = secrecy.shown(campaign.dataset, request.user, "task__item")
    lines = tag_file(Campaign.objects.filter(pk=campaign.pk), extension, shown)
    return download(lines, f"{name}.{extension}")


@requires(Role.ADMIN)
@lane(post=Lane.FILES, file_bytes=MAX_FILE_BYTES)
def import_tags(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    form = TagImportForm(post_data(request), request.FILES or None)
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(start_tag_import(campaign, **form.cleaned_data, owner=request.user))
    return render(request, "annotation/import.html", {"campaign": campaign, "form": form})


@requires(Role.ADMIN)
def delete_campaign(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    if request.method == "POST" and request.POST.get("name") == name:
        return redirect(jobs.start_deletion(campaign, owner=request.user).waiting_url)
    return render(request, "annotation/delete.html", {"campaign": campaign})

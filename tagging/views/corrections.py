"""What is done to the tags of many pictures at once."""

from django.contrib import messages
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.lanes import Lane, lane
from common.web import attachment, download
from corpus.golds import secrecy
from corpus.models import Dataset
from picturable.errors import Conflict, Forbidden, Refusal
from picturable.formats.jsonl import json_lines
from picturable.text.languages import language_code
from tagging.corrections import edits, results
from tagging.corrections.filters import Filters
from tagging.corrections.history import tag_filter_for
from tagging.corrections.results import rows_shown_to
from tagging.models import Correction
from tagging.syncing.jobs import start_sync

TERMS_OFFERED = 10


@require_POST
@requires(Role.ADMIN)
def sync_folder(request: SignedInRequest, name: str) -> HttpResponse:
    try:
        start_sync(Dataset.named(name), request.user, writes="write" in request.POST)
    except Conflict as conflict:
        messages.info(request, str(conflict))
    return redirect("dataset", name)


@require_POST
@requires(Role.RESEARCHER)
def rename(request: SignedInRequest, name: str) -> HttpResponse:
    dataset, old = Dataset.named(name), request.POST.get("old", "")
    if secrecy.applies(dataset, request.user):
        raise Forbidden("The test gold is hidden, and a renaming would reach its pictures too.")
    try:
        new, count = edits.rename(dataset, old, request.POST.get("new", ""), request.user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(reverse("dataset", args=[name], query=request.GET))
    messages.success(request, f"Renamed “{old.strip()}” to “{new}” on {_pictures(count)}.")
    return redirect(reverse("dataset", args=[name], query={"tag": new}))


def _pictures(count: int) -> str:
    return f"{count:,} picture{pluralize(count)}"


@require_POST
@requires(Role.RESEARCHER)
def change_many(request: SignedInRequest, name: str) -> HttpResponse:
    """Changes the ticked pictures, or all that match the filters."""
    dataset, is_removal = Dataset.named(name), "remove" in request.POST
    filters = Filters(dataset, request.user, request.GET)
    rows = filters.rows().filter(filters.chosen_in(request.POST))
    kind = Correction.Kind.REMOVE if is_removal else Correction.Kind.ADD
    try:
        tag, count = edits.change_many(
            dataset, rows, kind, request.POST.get("tag", ""), request.user
        )
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        done = f"Removed “{tag}” from" if is_removal else f"Added “{tag}” to"
        messages.success(request, f"{done} {_pictures(count)}.")
    return redirect(reverse("dataset", args=[name], query=request.GET))


@require_POST
@requires(Role.RESEARCHER)
def undo(request: SignedInRequest, name: str, pk: int, is_undone: bool = True) -> HttpResponse:
    dataset = Dataset.named(name)
    try:
        changed = edits.set_undone(dataset, pk, request.user, is_undone=is_undone)
    except Refusal as refusal:
        changed = []
        messages.info(request, str(refusal))
    else:
        done = "Undone" if is_undone else "Redone"
        messages.success(request, f"{done}, on {_pictures(len(changed))}.")
    shown = rows_shown_to(request.user, dataset)
    if "reopen" in request.POST and len(changed) == 1 and shown.contains(changed[0]):
        return redirect(reverse("item-tags", args=[changed[0].pk], query=request.GET))
    return redirect(reverse("dataset", args=[name], query=request.GET))


@require_POST
@requires(Role.ADMIN)
def freeze(request: SignedInRequest, name: str) -> HttpResponse:
    return redirect(results.freeze(Dataset.named(name)))


@requires(Role.RESEARCHER)
@lane(Lane.FILES)
def export_tags(request: SignedInRequest, name: str, extension: str) -> StreamingHttpResponse:
    dataset, file_name = Dataset.named(name), f"{name}-tags.{extension}"
    if secrecy.applies(dataset, request.user):
        raise Forbidden("The test gold is hidden, and the corrected tags may spell it out.")
    if extension == "zip":
        return attachment(results.exported_sidecars(dataset), file_name, "application/zip")
    return download(json_lines(results.exported_tags(dataset)), file_name)


@requires(Role.RESEARCHER)
def matching_terms(request: SignedInRequest, name: str) -> JsonResponse:
    dataset, typed = Dataset.named(name), request.GET.get("typed", "").strip()
    language = language_code(request.GET.get("language") or dataset.main_language)
    terms = tag_filter_for(dataset).terms(language)
    found = terms.matching(typed, TERMS_OFFERED) if terms and typed else []
    return JsonResponse({"terms": [{"label": label, "matched": name} for label, name in found]})

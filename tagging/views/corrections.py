"""A dataset's Tags tab: all its pictures' tags, and what is done to many of them at once."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role, User
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.paging import open_ended_page_of, page_of_best
from common.web import attachment, download, ids_in
from corpus.golds import secrecy
from corpus.models import Dataset, SyncedFolder
from jobs.models import Job
from picturable.errors import Conflict, Forbidden, Refusal
from picturable.formats.jsonl import json_lines
from picturable.systems.ranker.owners import MIN_LESSONS
from picturable.text.languages import language_code
from tagging.corrections import edits, results, suggestions
from tagging.corrections.forms import SuggesterForm, TagFilters
from tagging.corrections.history import tag_filter_for
from tagging.corrections.search import Search
from tagging.models import Correction, ItemTags, Suggester
from tagging.syncing.jobs import SYNC, start_sync

PICTURES_PER_PAGE = 24
TERMS_OFFERED = 10


def rows_shown_to(user: User, dataset: Dataset) -> QuerySet[ItemTags]:
    suggester = Suggester.objects.filter(dataset=dataset).first()
    if suggester is None or suggestions.may_show_hidden_tags(suggester, user):
        return ItemTags.objects.none()
    return results.tagged_items(dataset).filter(secrecy.shown(dataset, user))


@requires(Role.RESEARCHER)
def tag_list(request: SignedInRequest, name: str) -> HttpResponse:
    dataset, filters = Dataset.named(name), TagFilters(request.GET)
    initial = {"run": request.GET["run"]} if "run" in request.GET else {}
    form = SuggesterForm(dataset, post_data(request), initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            suggestions.configure(form.suggester(), owner=request.user)
            return redirect("dataset-tags", name)
    job, rows = suggestions.keep_fresh(dataset), rows_shown_to(request.user, dataset)
    filtered = filters.but_for_the_search(rows, dataset)
    page, listed = _page_of(request, filtered, filters.search_in(dataset))
    suggester = Suggester.objects.filter(dataset=dataset).first()
    context = {
        "dataset": dataset,
        "form": form,
        "filters": filters,
        "job": job,
        "suggester": suggester,
        "counts": results.progress_of(dataset, rows),
        "page": page,
        "listed": listed,
        "first": filtered.filter(is_checked=False).first(),
        "periods": results.share_kept_over_time(dataset),
        "lately_kept": results.lately_kept(dataset),
        "last_correction": edits.last_correction(dataset, request.user),
        "last_undone": edits.last_undone(dataset, request.user),
        "is_hidden": secrecy.applies(dataset, request.user),
        "lacked_sight": suggestions.lacked_sight(dataset),
        "min_checked": MIN_LESSONS,
        "folder": SyncedFolder.objects.filter(dataset=dataset).first(),
        "sync_job": dataset.jobs.filter(kind=SYNC.name).exclude(state=Job.State.DONE).last(),
    }
    return render(request, "tagging/tags.html", context)


def _page_of(
    request: SignedInRequest, rows: QuerySet[ItemTags], search: Search | None
) -> tuple[Page[Any], list[tuple[ItemTags, list[str]]]]:
    """Also returns the page's rows, each with why a search has found it."""
    if search:
        ids = page_of_best(request, partial(search.best_ids, rows), PICTURES_PER_PAGE)
        return ids, search.explained(list(ids))
    rows = rows.select_related("item__picture", "item__metadata")
    page = open_ended_page_of(
        request, rows.defer("item__text", "item__metadata__sidecars"), PICTURES_PER_PAGE
    )
    return page, [(row, []) for row in page]


@require_POST
@requires(Role.ADMIN)
def sync_folder(request: SignedInRequest, name: str) -> HttpResponse:
    try:
        start_sync(Dataset.named(name), request.user, writes="write" in request.POST)
    except Conflict as conflict:
        messages.info(request, str(conflict))
    return redirect("dataset-tags", name)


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
        return redirect(reverse("dataset-tags", args=[name], query=request.GET))
    messages.success(request, f"Renamed “{old.strip()}” to “{new}” on {_pictures(count)}.")
    return redirect(reverse("dataset-tags", args=[name], query={"tag": new}))


def _pictures(count: int) -> str:
    return f"{count:,} picture{pluralize(count)}"


@require_POST
@requires(Role.RESEARCHER)
def change_many(request: SignedInRequest, name: str) -> HttpResponse:
    """Changes the ticked pictures, or all that match the filters."""
    dataset, is_removal = Dataset.named(name), "remove" in request.POST
    rows = TagFilters(request.GET).applied(rows_shown_to(request.user, dataset), dataset)
    if request.POST.get("scope") != "all":
        rows = rows.filter(pk__in=ids_in(request.POST.getlist("item")))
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
    return redirect(reverse("dataset-tags", args=[name], query=request.GET))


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
    return redirect(reverse("dataset-tags", args=[name], query=request.GET))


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

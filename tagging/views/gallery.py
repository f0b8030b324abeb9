"""A dataset's gallery: its pictures with their tags."""

from functools import partial
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Page
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role, User
from common.forms import post_data, refusals_shown_on
from common.paging import open_ended_page_of, page_of, page_of_best, rough_count
from corpus.datasets import exclusions, splits, surveys
from corpus.datasets.reanalysis import REANALYSIS
from corpus.golds import secrecy
from corpus.models import Dataset, Item, SyncedFolder
from jobs.models import Job
from picturable.systems.ranker.owners import MIN_LESSONS
from picturable.text.languages import names_of, note_on_missing_models
from tagging.corrections import edits, results, suggestions
from tagging.corrections.filters import Filters
from tagging.corrections.forms import SuggesterForm
from tagging.models import ItemTags, Suggester
from tagging.syncing.jobs import SYNC

PICTURES_PER_PAGE = 48


class Card(NamedTuple):
    item: Item
    row: ItemTags | None
    why: list[str]
    """Why a search has found it."""


@requires(Role.RESEARCHER)
def gallery(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    initial = {"run": request.GET["run"]} if "run" in request.GET else {}
    form = SuggesterForm(dataset, post_data(request), initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            suggestions.configure(form.suggester(), owner=request.user)
            return redirect(dataset)
    context = _about_items(dataset)
    is_importing = context["import_job"] and context["import_job"].is_active
    job = None if is_importing else suggestions.keep_fresh(dataset)
    filters = Filters(dataset, request.user, request.GET)
    if not context["has_splits"]:
        filters.without_splits()
    page, cards = _page_of(request, dataset, filters)
    context |= _about_tags(dataset, request.user, filters) | {
        "dataset": dataset,
        "form": form,
        "filters": filters,
        "page": page,
        "cards": cards,
        "matches": str(rough_count(filters.items()))
        if filters.search or filters.is_by_tags
        else f"{page.paginator.count:,}",
        "job": job,
        "is_live": is_importing or context["reanalysis"] or (job and job.is_active),
    }
    return render(request, "tagging/gallery.html", context)


def _page_of(
    request: SignedInRequest, dataset: Dataset, filters: Filters
) -> tuple[Page[Any], list[Card]]:
    page: Page[Any]
    items = filters.items_before_the_search()
    if search := filters.search:
        ids = page_of_best(request, partial(search.best_ids, items), PICTURES_PER_PAGE)
        found = search.explained(list(ids))
        page = Page([item for item, _ in found], ids.number, ids.paginator)
    else:
        listed = items.select_related("picture", "look_alike", "metadata")
        listed = listed.defer("text", "extra", "metadata__sidecars")
        if filters.is_by_tags:
            page = open_ended_page_of(request, listed, PICTURES_PER_PAGE)
        else:
            total = dataset.count(items, surveys.version_of(dataset))
            page = page_of(request, listed, PICTURES_PER_PAGE, total)
        found = [(item, []) for item in page]
    rows = filters.shown_rows.order_by().in_bulk([item.pk for item, _ in found])
    for item, _ in found:
        if item.pk in rows:
            rows[item.pk].item = item
    return page, [Card(item, rows.get(item.pk), why) for item, why in found]


def _about_items(dataset: Dataset) -> dict[str, Any]:
    last_import, languages = dataset.imports.order_by("pk").last(), dataset.languages
    excluded = dataset.all_items.filter(is_excluded=True, is_retired=False)
    return {
        "size": dataset.size,
        # Until an import has its first items, it is not known what they are for.
        "is_collection": dataset.is_collection or not dataset.all_items.exists(),
        "has_splits": dataset.splits_among(dataset.items.all()) - {""},
        "excluded_count": dataset.count(excluded),
        "count_without_split": splits.count_without_split(dataset),
        "last_import": last_import,
        "import_job": last_import and last_import.job,
        "last_addition": dataset.imports.filter(added__gt=0).order_by("pk").last(),
        "look_alikes": surveys.near_duplicate_counts(dataset),
        "languages": names_of(languages),
        "language_note": note_on_missing_models(languages),
        "reanalysis": dataset.jobs.active().filter(kind=REANALYSIS.name).first(),
    }


def _about_tags(dataset: Dataset, user: User, filters: Filters) -> dict[str, Any]:
    suggester = Suggester.objects.filter(dataset=dataset).first()
    context: dict[str, Any] = {
        "min_checked": MIN_LESSONS,
        "is_hidden": secrecy.applies(dataset, user),
    }
    if suggester is None:
        return context
    return context | {
        "suggester": suggester,
        "counts": results.progress_of(dataset, filters.shown_rows),
        "first": filters.rows().filter(is_checked=False).first(),
        "periods": results.share_kept_over_time(dataset),
        "lately_kept": results.lately_kept(dataset),
        "last_correction": edits.last_correction(dataset, user),
        "last_undone": edits.last_undone(dataset, user),
        "lacked_sight": suggestions.lacked_sight(dataset),
        "folder": SyncedFolder.objects.filter(dataset=dataset).first(),
        "sync_job": dataset.jobs.filter(kind=SYNC.name).exclude(state=Job.State.DONE).last(),
    }


@require_POST
@requires(Role.ADMIN)
def exclude_items(request: SignedInRequest, name: str) -> HttpResponse:
    """Excludes or restores the ticked items, or all the items that match the gallery's filters."""
    dataset = Dataset.named(name)
    filters = Filters(dataset, request.user, request.GET)
    items = filters.items().filter(filters.chosen_in(request.POST))
    excluded = request.GET.get("show") != "excluded"
    if changed := exclusions.set_excluded(dataset, items, excluded=excluded):
        surveys.start_survey(dataset, owner=request.user)
    done = "Excluded" if excluded else "Brought back"
    messages.success(request, f"{done} {changed:,} picture{pluralize(changed)}.")
    return redirect(reverse("dataset", args=[name], query=request.GET))

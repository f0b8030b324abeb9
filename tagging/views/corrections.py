"""A dataset's Tags tab: all its pictures' tags, and what is done to many of them at once."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role, User
from common.forms import post_data, refusals_shown_on
from common.paging import open_ended_page_of
from common.web import attachment, download, ids_in
from corpus.golds import secrecy
from corpus.models import Dataset
from picturable.errors import Forbidden, Refusal
from picturable.formats.jsonl import json_lines
from picturable.text.languages import language_code
from tagging.corrections import edits, results, suggestions
from tagging.corrections.forms import SuggesterForm, TagFilters
from tagging.corrections.learning import MIN_CHECKED_TO_LEARN
from tagging.models import Correction, ItemTags, Suggester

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
    matching = filters.applied(rows, dataset).select_related("item__picture")
    page = open_ended_page_of(
        request, matching.defer("item__text", "suggestions"), PICTURES_PER_PAGE
    )
    context = {
        "dataset": dataset,
        "form": form,
        "filters": filters,
        "job": job,
        "is_set_up": Suggester.objects.filter(dataset=dataset).exists(),
        "counts": results.progress_of(dataset, rows),
        "page": page,
        "first": matching.filter(is_checked=False).first(),
        "periods": results.share_kept_over_time(dataset),
        "last_correction": dataset.corrections.filter(author=request.user).last(),
        "is_hidden": secrecy.applies(dataset, request.user),
        "lacked_sight": suggestions.lacked_sight(dataset),
        "min_checked": MIN_CHECKED_TO_LEARN,
    }
    return render(request, "tagging/tags.html", context)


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
        messages.success(request, f"{done} {count:,} picture{pluralize(count)}.")
    return redirect(reverse("dataset-tags", args=[name], query=request.GET))


@require_POST
@requires(Role.RESEARCHER)
def undo(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    dataset = Dataset.named(name)
    try:
        changed = edits.undo(dataset, pk, request.user)
    except Refusal as refusal:
        changed = []
        messages.info(request, str(refusal))
    else:
        messages.success(request, f"Undone, on {len(changed):,} picture{pluralize(changed)}.")
    shown = rows_shown_to(request.user, dataset)
    if "reopen" in request.POST and len(changed) == 1 and shown.contains(changed[0]):
        return redirect(reverse("item-tags", args=[changed[0].pk], query=request.GET))
    return redirect(reverse("dataset-tags", args=[name], query=request.GET))


@require_POST
@requires(Role.ADMIN)
def freeze(request: SignedInRequest, name: str) -> HttpResponse:
    return redirect(results.freeze(Dataset.named(name)))


@requires(Role.RESEARCHER)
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
    terms = results.tag_filter_for(dataset).terms(language)
    found = terms.matching(typed, TERMS_OFFERED) if terms and typed else []
    return JsonResponse({"terms": [{"label": label, "matched": name} for label, name in found]})

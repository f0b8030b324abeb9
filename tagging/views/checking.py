"""The page on which someone checks one picture's tags, and goes on to the next."""

from typing import NamedTuple

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.deletions import conflict_if_deleted
from common.web import ids_in
from corpus.models import Item
from picturable.errors import Refusal
from picturable.systems.base import Tag
from tagging.corrections import edits, results, suggestions
from tagging.corrections.forms import TagFilters
from tagging.models import ItemTags
from tagging.predict.highlights import marked
from tagging.views.corrections import rows_shown_to

MAX_SKIPS_REMEMBERED = 100
CORRECTIONS_LISTED = 5


class Choice(NamedTuple):
    tag: Tag
    is_kept: bool


@requires(Role.RESEARCHER)
def check_item(request: SignedInRequest, pk: int) -> HttpResponse:
    item = get_object_or_404(Item.objects.select_related("dataset", "picture"), pk=pk)
    dataset, filters = item.dataset, TagFilters(request.GET)
    if not ItemTags.objects.filter(item=item).exists():
        return redirect("dataset-tags", dataset.name)
    shown = rows_shown_to(request.user, dataset)
    row, queue = get_object_or_404(shown, pk=pk), filters.applied(shown, dataset)
    tags, error = row.tags, ""
    suggested = [text for text, *_ in row.suggestions]
    if request.method == "POST":
        tags = [*request.POST.getlist("tag"), *filter(None, [request.POST.get("new", "").strip()])]
        suggested = request.POST.getlist("suggested")[: edits.MAX_TAGS]
        version = next(iter(ids_in(request.POST.getlist("version"))), 0)
        try:
            with conflict_if_deleted(item):
                edits.check(item, tags, suggested, version, request.user)
        except Refusal as refusal:
            error = str(refusal)
        else:
            suggestions.keep_fresh(dataset)
            if following := _following(item, queue, filters, request.GET):
                return redirect(_address(following, request.GET))
            messages.success(request, "Saved. That was the last picture of the list.")
            return redirect(
                reverse("dataset-tags", args=[dataset.name], query=_unpaged(request.GET))
            )
    following = _following(item, queue, filters, request.GET)
    earlier = queue.filter(item__position__lt=item.position)
    previous = None if filters.is_by_certainty else earlier.last()
    choices = _choices(row, tags, suggested)
    context = {
        "dataset": dataset,
        "item": item,
        "row": row,
        "error": error,
        "choices": choices,
        "suggested": suggested,
        "version": edits.version_of(item),
        "pieces": marked([choice.tag for choice in choices], item.analysis.text),
        "left": results.progress_of(dataset, shown).left,
        "previous": previous and _address(previous, request.GET),
        "following": following and _address(following, _skipping(item, filters, request.GET)),
        "history": item.corrections.select_related("author").reverse()[:CORRECTIONS_LISTED],
        "last_correction": dataset.corrections.filter(author=request.user).last(),
    }
    return render(request, "tagging/check.html", context, status=422 if error else 200)


def _choices(row: ItemTags, tags: list[str], suggested: list[str]) -> list[Choice]:
    """Until a picture is checked, the suggestions that were removed can be taken back."""
    explained = {} if row.is_checked else {tag[0]: Tag(*tag) for tag in row.suggestions}
    texts = dict.fromkeys([*tags, *([] if row.is_checked else suggested)])
    return [Choice(explained.get(text, Tag(text)), text in tags) for text in texts]


def _following(
    item: Item, queue: QuerySet[ItemTags], filters: TagFilters, query: QueryDict
) -> ItemTags | None:
    """Certainties change as the tagger learns, so that order always starts afresh."""
    if filters.is_by_certainty:
        passed = [item.pk, *ids_in(query.getlist("skipped"))]
        return queue.filter(is_checked=False).exclude(pk__in=passed).first()
    return queue.filter(item__position__gt=item.position).first()


def _skipping(item: Item, filters: TagFilters, query: QueryDict) -> QueryDict:
    changed = query.copy()
    if filters.is_by_certainty:
        changed.setlist(
            "skipped", [*query.getlist("skipped"), str(item.pk)][-MAX_SKIPS_REMEMBERED:]
        )
    return changed


def _unpaged(query: QueryDict) -> dict[str, str]:
    return {name: str(query[name]) for name in TagFilters.base_fields if query.get(name)}


def _address(row: ItemTags, query: QueryDict) -> str:
    return reverse("item-tags", args=[row.pk], query=query)

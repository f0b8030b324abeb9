"""The page on which someone checks one picture's tags, and goes on to the next."""

from typing import NamedTuple

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.deletions import conflict_if_deleted
from common.web import ids_in
from corpus.golds import secrecy
from corpus.models import Item
from picturable.errors import Refusal
from picturable.systems.base import Tag
from picturable.text.analysis import Analysis
from picturable.text.profiles import Profile
from tagging.corrections import edits, results, suggestions
from tagging.corrections.filters import Filters
from tagging.corrections.history import Corrector
from tagging.models import Correction, ItemTags
from tagging.predict.highlights import marked

MAX_SKIPS_REMEMBERED = 100
CORRECTIONS_LISTED = 5


class Choice(NamedTuple):
    tag: Tag
    is_kept: bool


class Piece(NamedTuple):
    text: str
    tag: str = ""
    """What a click on it adds."""
    is_marked: bool = False


@requires(Role.RESEARCHER)
def check_item(request: SignedInRequest, pk: int) -> HttpResponse:
    item = get_object_or_404(Item.objects.select_related("dataset", "picture"), pk=pk)
    dataset, filters = item.dataset, Filters(item.dataset, request.user, request.GET)
    if item.is_retired or not ItemTags.objects.filter(item=item).exists():
        return _reply_to_a_lost_item(request, item)
    shown = filters.shown_rows
    row, queue = get_object_or_404(shown, pk=pk), filters.rows()
    tags, error = row.tags_beside_own, ""
    own_keys = set(map(item.key, row.own_keywords))
    suggested = [tag.text for tag in row.suggested if item.key(tag.text) not in own_keys]
    renamings = dataset.corrections.filter(kind=Correction.Kind.RENAME)
    suggested = Corrector(item.language).corrected(suggested, renamings)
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
            address = _after_saving(request, item, _following(item, queue, filters, request.GET))
            return JsonResponse({"next": address}) if _is_by_script(request) else redirect(address)
        if _is_by_script(request):
            return JsonResponse({"error": error, "version": edits.version_of(item)}, status=422)
    following = _following(item, queue, filters, request.GET)
    previous = _previous(request, item, shown, filters)
    choices = _choices(row, tags, suggested)
    context = {
        "dataset": dataset,
        "item": item,
        "row": row,
        "error": error,
        "choices": choices,
        "suggested": suggested,
        "version": edits.version_of(item),
        "title": _pieces(choices, item.analysis.title),
        "pieces": _pieces(choices, item.analysis.text),
        "left": results.progress_of(dataset, shown).left,
        "previous": previous and _address(previous, request.GET),
        "following": following and _address(following, _skipping(item, filters, request.GET)),
        "history": item.corrections.select_related("author").reverse()[:CORRECTIONS_LISTED],
        "may_undo_edits": not secrecy.applies(dataset, request.user),
        "last_correction": edits.last_correction(dataset, request.user),
        "last_undone": edits.last_undone(dataset, request.user),
    }
    return render(request, "tagging/check.html", context, status=422 if error else 200)


def _is_by_script(request: SignedInRequest) -> bool:
    """The page saves by a script, so that it keeps the edits if the network fails."""
    return request.headers.get("Accept") == "application/json"


def _reply_to_a_lost_item(request: SignedInRequest, item: Item) -> HttpResponse:
    if _is_by_script(request):
        return JsonResponse({"error": edits.HAS_BEEN_RETIRED, "version": 0}, status=422)
    if item.is_retired:
        messages.info(request, edits.HAS_BEEN_RETIRED)
    return redirect("dataset", item.dataset.name)


def _after_saving(request: SignedInRequest, item: Item, following: ItemTags | None) -> str:
    if following:
        return _address(following, request.GET)
    messages.success(request, "Saved. That was the last picture of the list.")
    return reverse("dataset", args=[item.dataset.name], query=_unpaged(request.GET))


def _choices(row: ItemTags, tags: list[str], suggested: list[str]) -> list[Choice]:
    """Until a picture is checked, the suggestions that were removed can be taken back."""
    explained = {} if row.is_checked else {tag.text: tag for tag in row.suggested}
    texts = dict.fromkeys([*tags, *([] if row.is_checked else suggested)])
    return [Choice(explained.get(text, Tag(text)), text in tags) for text in texts]


def _pieces(choices: list[Choice], text: Analysis) -> list[Piece]:
    """Splits a text so that a click can add any of its words, in its dictionary form."""
    words = iter(Profile.CONTENT_WORDS.candidates(text))
    pieces, start, word = [], 0, next(words, None)
    for part, is_tag in marked([choice.tag for choice in choices], text):
        end = start + len(part)
        while word and word.start < end:
            if not is_tag and start <= word.start and word.end <= end:
                spelling = text.spelling(word)
                as_tag = word.lemma if word.pos == "NOUN" else spelling
                pieces += [Piece(text.text[start : word.start]), Piece(spelling, as_tag)]
                start = word.end
            word = next(words, None)
        rest = text.text[start:end]
        same = (one.tag.text for one in choices if text.key(one.tag.text) == text.key(rest))
        pieces.append(Piece(rest, next(same, rest), is_marked=True) if is_tag else Piece(rest))
        start = end
    return pieces


def _previous(
    request: SignedInRequest, item: Item, shown: QuerySet[ItemTags], filters: Filters
) -> ItemTags | None:
    """A picture that has just been saved may no longer match the filters, but is the way back."""
    checks = item.dataset.corrections.filter(author=request.user, kind=Correction.Kind.CHECK)
    if filters.is_by_certainty:
        own = checks.filter(items=item).first()
        last = (checks.filter(pk__lt=own.pk) if own else checks).last()
        return shown.filter(item__corrections=last).first() if last else None
    earlier = shown.filter(item__position__lt=item.position)
    in_queue = filters.rows(earlier).last()
    if in_queue:
        earlier = earlier.filter(item__position__gt=in_queue.item.position)
    recent = list(checks.reverse().values_list("pk", flat=True)[:MAX_SKIPS_REMEMBERED])
    return earlier.filter(item__corrections__in=recent).last() or in_queue


def _following(
    item: Item, queue: QuerySet[ItemTags], filters: Filters, query: QueryDict
) -> ItemTags | None:
    """Certainties change as the tagger learns, so the least certain picture is looked up anew."""
    if filters.is_by_certainty:
        passed = [item.pk, *ids_in(query.getlist("skipped"))]
        return queue.filter(is_checked=False).exclude(pk__in=passed).first()
    return queue.filter(item__position__gt=item.position).first()


def _skipping(item: Item, filters: Filters, query: QueryDict) -> QueryDict:
    changed = query.copy()
    if filters.is_by_certainty:
        changed.setlist(
            "skipped", [*query.getlist("skipped"), str(item.pk)][-MAX_SKIPS_REMEMBERED:]
        )
    return changed


def _unpaged(query: QueryDict) -> dict[str, str]:
    return {name: str(query[name]) for name in Filters.base_fields if query.get(name)}


def _address(row: ItemTags, query: QueryDict) -> str:
    return reverse("item-tags", args=[row.pk], query=query)

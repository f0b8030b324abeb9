"""An item's page: its picture, its tags and its text, side by side."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from corpus.golds import secrecy
from corpus.models import Item, LookAlike
from picturable.measures.votes import Tally
from picturable.systems.base import Tag
from tagging.corrections.results import rows_shown_to
from tagging.predict.highlights import marked

Pieces = list[tuple[str, bool]]


@requires(Role.RESEARCHER)
def item_detail(request: SignedInRequest, pk: int) -> HttpResponse:
    item = get_object_or_404(Item.objects.select_related("dataset", "picture"), pk=pk)
    is_masked = secrecy.mask(item, request.user)
    usable = item.gold_entries.filter(gold__holds_withdrawn=False)
    entries = [] if is_masked else list(usable.select_related("gold").order_by("gold_id"))
    # Each name shows its newest version, unless an earlier one is the default.
    entries.sort(key=lambda entry: entry.gold_id == item.dataset.default_gold_id)
    shown = {entry.gold.name: (entry.gold, Tally(entry.votes, item.key)) for entry in entries}
    golds = [] if item.dataset.is_collection else list(shown.values())
    default = next((entry for entry in golds if entry[0].pk == item.dataset.default_gold_id), None)
    row = rows_shown_to(request.user, item.dataset).filter(item=item).first()
    lit = row.tags if row else list(default[1].spellings.values()) if default else []
    before, after = _around_the_picture(item, lit)
    group = LookAlike.objects.filter(item=item).values("group")
    look_alikes = item.dataset.items.filter(look_alike__group__in=group).exclude(pk=pk)
    context = {
        "dataset": item.dataset,
        "item": item,
        "is_masked": is_masked,
        "row": row,
        "before": before,
        "after": after,
        "gold": default,
        "other_golds": [entry for entry in golds if entry is not default],
        "look_alikes": look_alikes.select_related("picture")[:6],
        "extra": item.extra.items(),
        "previous": item.dataset.items.filter(position__lt=item.position).only("dataset").last(),
        "next": item.dataset.items.filter(position__gt=item.position).only("dataset").first(),
    }
    return render(request, "tagging/item.html", context)


def _around_the_picture(item: Item, tags: list[str]) -> tuple[Pieces, Pieces]:
    """Returns the text before the picture and after it, with the tags marked."""
    pieces = [(item.text, False)]
    if tags and hasattr(item, "analysis"):
        pieces = marked(list(map(Tag, tags)), item.analysis.text)
    left = len(item.text) if item.image_offset is None else item.image_offset
    before, after = [], []
    for piece, is_tag in pieces:
        head, tail = piece[:left], piece[left:]
        left -= len(head)
        before += [(head, is_tag)] if head else []
        after += [(tail, is_tag)] if tail else []
    return before, after

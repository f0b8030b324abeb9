"""The gallery's filters and its one search."""

from functools import cached_property

from django import forms
from django.db.models import Q, QuerySet
from django.http import QueryDict

from accounts.models import User
from common.paging import rough_count
from common.web import ids_in
from corpus.golds import secrecy
from corpus.models import Dataset, Item, Split
from picturable.errors import Conflict
from picturable.formats.pages.items import PAPER_SIDES
from tagging.corrections.edits import having
from tagging.corrections.results import rows_shown_to
from tagging.corrections.search import Search
from tagging.models import ItemTags

SMALL_SIDE = PAPER_SIDES[0]


class Filters(forms.Form):
    """Invalid filters match nothing, because every match may be about to be changed."""

    BY_TAGS = {
        "unchecked": ("not yet checked", Q(is_checked=False)),
        "checked": ("checked", Q(is_checked=True)),
    }
    BY_ITEM = {
        "captioned": ("with a caption", ~Q(caption="")),
        "uncaptioned": ("without a caption", Q(caption="")),
        "small": (
            f"under {SMALL_SIDE} pixels",
            Q(picture__width__lt=SMALL_SIDE) | Q(picture__height__lt=SMALL_SIDE),
        ),
        "unlicensed": ("without a licence", Q(license="")),
        "alike": ("near-duplicates", Q(look_alike__isnull=False)),
        "crossing": ("near-duplicates across splits", Q(look_alike__crosses_splits=True)),
        "excluded": ("excluded", Q()),
    }

    q = forms.CharField(
        required=False,
        widget=forms.SearchInput(
            dict.fromkeys(["placeholder", "aria-label"], "Search tags, texts and what is shown")
        ),
    )
    tag = forms.CharField(required=False, widget=forms.HiddenInput)
    split = forms.ChoiceField(
        required=False,
        choices=[("", "all splits"), *zip(Split.values, Split.values, strict=True)],
        widget=forms.Select({"aria-label": "Split"}),
    )
    show = forms.ChoiceField(
        required=False,
        choices=[
            ("", "all pictures"),
            *((key, one[0]) for key, one in (BY_TAGS | BY_ITEM).items()),
        ],
        widget=forms.Select({"aria-label": "Which pictures"}),
    )
    order = forms.ChoiceField(
        required=False,
        choices=[("", "in their order"), ("uncertain", "least certain first")],
        widget=forms.Select({"aria-label": "Order"}),
    )

    def __init__(self, dataset: Dataset, user: User, query: QueryDict) -> None:
        super().__init__(query)
        self._dataset, self._user = dataset, user
        self._chosen = self.cleaned_data if self.is_valid() else dict.fromkeys(self.fields, "")

    def without_splits(self) -> None:
        """Takes the choice that speaks of splits off the page."""
        widget = self.fields["show"].widget
        widget.choices = [choice for choice in widget.choices if choice[0] != "crossing"]

    @property
    def is_by_certainty(self) -> bool:
        return bool(self._chosen["order"])

    @property
    def is_by_tags(self) -> bool:
        """Whether the matches depend on tags, which change all the time."""
        chosen = self._chosen
        return bool(chosen["tag"] or chosen["order"]) or chosen["show"] in self.BY_TAGS

    @cached_property
    def shown_rows(self) -> QuerySet[ItemTags]:
        return rows_shown_to(self._user, self._dataset)

    @cached_property
    def search(self) -> Search | None:
        query = self._chosen["q"]
        return Search(self._dataset, query, self.shown_rows) if query else None

    @cached_property
    def size(self) -> str:
        """How many pictures a change to all matches reaches, as the page says it."""
        return str(
            rough_count(self.rows() if secrecy.applies(self._dataset, self._user) else self.items())
        )

    def chosen_in(self, sent: QueryDict) -> Q:
        """Narrows the matching items or rows to the ticked ones, unless the form asks for all."""
        if sent.get("scope") != "all":
            return Q(pk__in=ids_in(sent.getlist("item")))
        # New tags may have made more pictures match since the page was drawn.
        if (shown := sent.get("size")) not in (None, self.size):
            raise Conflict(
                f"Nothing was changed, as {self.size} pictures match now, and not {shown}."
            )
        return Q()

    def items(self) -> QuerySet[Item]:
        items = self.items_before_the_search()
        return items.filter(self.search.condition) if self.search else items

    def items_before_the_search(self) -> QuerySet[Item]:
        items = self._by_item()
        if self.is_by_tags:
            items = items.filter(pk__in=self._by_tags(self.shown_rows).order_by().values("pk"))
        if self.is_by_certainty:
            return items.order_by("tagging__is_checked", "tagging__certainty", "position")
        if self._chosen["show"] in ("alike", "crossing"):
            return items.order_by("look_alike__group", "pk")
        return items

    def rows(self, among: QuerySet[ItemTags] | None = None) -> QuerySet[ItemTags]:
        """Returns the tags of the matching pictures, which are those that can be corrected."""
        rows = self._by_tags(self.shown_rows if among is None else among)
        if self.errors or self._chosen["split"] or self._chosen["show"] in self.BY_ITEM:
            rows = rows.filter(pk__in=self._by_item().order_by().values("pk"))
        if self.search:
            rows = rows.filter(self.search.condition)
        by_certainty = rows.order_by("is_checked", "certainty", "item__position")
        return by_certainty if self.is_by_certainty else rows

    def _by_item(self) -> QuerySet[Item]:
        if self.errors:
            return Item.objects.none()
        show, split = self._chosen["show"], self._chosen["split"]
        items = self._dataset.all_items.filter(is_excluded=show == "excluded", is_retired=False)
        if show in self.BY_ITEM:
            items = items.filter(self.BY_ITEM[show][1])
        return items.filter(split=split) if split else items

    def _by_tags(self, rows: QuerySet[ItemTags]) -> QuerySet[ItemTags]:
        show, tag = self._chosen["show"], self._chosen["tag"]
        if show in self.BY_TAGS:
            rows = rows.filter(self.BY_TAGS[show][1])
        return rows.filter(having(tag, self._dataset)) if tag else rows

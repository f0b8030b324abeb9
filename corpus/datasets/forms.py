"""The forms of a dataset's gallery and its splits."""

from django import forms
from django.db.models import Q, QuerySet

from corpus.datasets import search
from corpus.models import Dataset, Item, Split
from picturable.formats.pages.items import PAPER_SIDES


class Filters(forms.Form):
    """The filters of a dataset's gallery."""

    SHOWN = {
        "": ("all pictures", Q()),
        "captioned": ("with a caption", ~Q(caption="")),
        "uncaptioned": ("without a caption", Q(caption="")),
        "small": (
            f"under {PAPER_SIDES[0]} pixels",
            Q(picture__width__lt=PAPER_SIDES[0]) | Q(picture__height__lt=PAPER_SIDES[0]),
        ),
        "unlicensed": ("without a licence", Q(license="")),
        "alike": ("near-duplicates", Q(look_alike__isnull=False)),
        "crossing": ("near-duplicates across splits", Q(look_alike__crosses_splits=True)),
        "excluded": ("excluded", Q()),
    }

    q = forms.CharField(
        required=False,
        widget=forms.SearchInput(
            dict.fromkeys(["placeholder", "aria-label"], "Search titles, texts and ids")
        ),
    )
    split = forms.ChoiceField(
        required=False,
        choices=[("", "all splits"), *zip(Split.values, Split.values, strict=True)],
        widget=forms.Select({"aria-label": "Split"}),
    )
    show = forms.ChoiceField(
        required=False,
        choices=[(name, label) for name, (label, _) in SHOWN.items()],
        widget=forms.Select({"aria-label": "Which pictures"}),
    )

    def applied(self, dataset: Dataset) -> QuerySet[Item]:
        """Returns the items that match the filters.

        Invalid filters match nothing, because an admin may be about to exclude every match.
        """
        if not self.is_valid():
            return Item.objects.none()
        query, split, show = (self.cleaned_data[name] for name in ("q", "split", "show"))
        items = dataset.all_items.filter(
            self.SHOWN[show][1], is_excluded=show == "excluded", is_retired=False
        )
        if split:
            items = items.filter(split=split)
        if query:
            items = items.filter(search.matching(query))
        return items.order_by("look_alike__group", "pk") if show in ("alike", "crossing") else items


class SplitForm(forms.Form):
    train = forms.IntegerField(min_value=0, max_value=100, initial=80, label="Train (%)")
    dev = forms.IntegerField(min_value=0, max_value=100, initial=10, label="Dev (%)")
    test = forms.IntegerField(min_value=0, max_value=100, initial=10, label="Test (%)")
    seed = forms.IntegerField(min_value=0, initial=0)

    def clean(self) -> None:
        if not self.errors and (total := sum(self.shares())) != 100:
            raise forms.ValidationError(f"Train, dev and test add up to {total}%, not 100%.")

    def shares(self) -> list[float]:
        return [self.cleaned_data[split] for split in Split.values]

from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import QueryDict

from corpus.models import Dataset
from tagging.corrections.edits import having
from tagging.corrections.search import Search
from tagging.forms import strict_field, vocabulary_field
from tagging.models import ItemTags, Run, Suggester, Task
from tagging.runs.rows import newest_of_rows

MAX_BLOCK_LIST_LENGTH = 100_000


class TagFilters(forms.Form):
    SHOWN = {
        "": ("all pictures", Q()),
        "unchecked": ("not yet checked", Q(is_checked=False)),
        "checked": ("checked", Q(is_checked=True)),
    }

    q = forms.CharField(
        required=False,
        widget=forms.SearchInput(
            dict.fromkeys(["placeholder", "aria-label"], "Search tags, texts and what is shown")
        ),
    )
    tag = forms.CharField(required=False, widget=forms.HiddenInput)
    show = forms.ChoiceField(
        required=False,
        choices=[(name, label) for name, (label, _) in SHOWN.items()],
        widget=forms.Select({"aria-label": "Which pictures"}),
    )
    order = forms.ChoiceField(
        required=False,
        choices=[("", "in the dataset’s order"), ("uncertain", "least certain first")],
        widget=forms.Select({"aria-label": "Order"}),
    )

    @property
    def is_by_certainty(self) -> bool:
        return self.is_valid() and bool(self.cleaned_data["order"])

    def search_in(self, dataset: Dataset) -> Search | None:
        query = self.is_valid() and self.cleaned_data["q"]
        return Search(dataset, query) if query else None

    def applied(self, rows: QuerySet[ItemTags], dataset: Dataset) -> QuerySet[ItemTags]:
        rows, search = self.but_for_the_search(rows, dataset), self.search_in(dataset)
        return rows.filter(search.condition) if search else rows

    def but_for_the_search(self, rows: QuerySet[ItemTags], dataset: Dataset) -> QuerySet[ItemTags]:
        """Invalid filters match nothing, because every match may be about to be changed."""
        if not self.is_valid():
            return rows.none()
        rows = rows.filter(self.SHOWN[self.cleaned_data["show"]][1])
        if tag := self.cleaned_data["tag"]:
            rows = rows.filter(having(tag, dataset))
        by_certainty = rows.order_by("is_checked", "certainty", "item__position")
        return by_certainty if self.is_by_certainty else rows


class RunField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Any) -> str:
        return f"The run of {obj.label} of {obj.created_at:%Y-%m-%d %H:%M}"


class SuggesterForm(forms.ModelForm):  # type: ignore[type-arg]
    run = RunField(
        Run.objects.none(),
        label="Suggestions come from",
        required=False,
        empty_label="A tagger that learns from your keywords and corrections",
    )
    vocabulary = vocabulary_field()
    is_strict = strict_field()
    blocked = forms.CharField(
        label="Never suggest",
        required=False,
        max_length=MAX_BLOCK_LIST_LENGTH,
        widget=forms.Textarea({"rows": 3}),
        help_text="One tag a line.",
    )

    class Meta:
        model = Suggester
        fields = ["run", "vocabulary", "is_strict", "blocked"]

    def __init__(self, dataset: Dataset, data: QueryDict | None, initial: dict[str, Any]) -> None:
        stored = Suggester.objects.filter(dataset=dataset).first()
        super().__init__(data, initial=initial, instance=stored or Suggester(dataset=dataset))
        runs = Run.objects.finished().filter(dataset=dataset, task=Task.TAGGING)
        rows = [run.pk for run in newest_of_rows(runs) if not run.learnt_withdrawn_answers]
        offered = runs.filter(pk__in=[*rows, self.instance.run_id])
        self.fields["run"].queryset = offered  # type: ignore[attr-defined]

    def suggester(self) -> Suggester:
        """Returns the unsaved settings, or refuses a vocabulary that cannot serve the dataset."""
        suggester: Suggester = self.save(commit=False)
        suggester.tag_filter.terms(suggester.dataset.main_language)
        return suggester

from typing import Any

from django import forms
from django.http import QueryDict

from corpus.models import Dataset
from tagging.forms import strict_field, vocabulary_field
from tagging.models import Run, Suggester, Task
from tagging.runs.rows import newest_of_rows

MAX_BLOCK_LIST_LENGTH = 100_000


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
        if not offered:
            self.fields["run"].widget = forms.HiddenInput()

    def suggester(self) -> Suggester:
        """Returns the unsaved settings, or refuses a vocabulary that cannot serve the dataset."""
        suggester: Suggester = self.save(commit=False)
        suggester.tag_filter.terms(suggester.dataset.main_language)
        return suggester

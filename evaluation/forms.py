from typing import Any

from django import forms
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from common.forms import encoding_field
from corpus.golds.versions import usable_golds
from corpus.models import Dataset, Gold
from evaluation.submissions.uploads import SEES
from evaluation.tuning.search import has_dev_items, values_of
from picturable.systems.catalogue import SystemClass
from picturable.validation import requirement_of
from tagging.models import Task
from tagging.runs.forms import gold_field, replace_field


class TuningForm(forms.Form):
    def __init__(self, dataset: Dataset, system: SystemClass, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._golds = {str(gold): gold for gold in usable_golds(dataset)}
        if self._golds:
            self.fields["gold"] = gold_field(self._golds)
            self.fields["gold"].help_text = "Trials are scored on its dev items, so it needs some."
            self.fields["gold"].initial = next(
                (name for name, gold in self._golds.items() if has_dev_items(gold)), None
            )
        self._system, self._parameters = system, self.parameters_of(system)
        for name, info in self._parameters.items():
            self.fields[name] = forms.CharField(
                label=name,
                help_text=info.description or "",
                initial=system.worth_trying.get(name),
                widget=forms.TextInput({"placeholder": info.default}),
                required=False,
            )

    @staticmethod
    def parameters_of(system: SystemClass) -> dict[str, FieldInfo]:
        fields = system.parameters_type.model_fields
        return {name: info for name, info in fields.items() if name not in ("k", "seed")}

    def clean(self) -> None:
        """Checks each value alone. Planning the trials then checks their combinations."""
        for name in self._parameters:
            for value in values_of(self.cleaned_data.get(name, "")):
                try:
                    self._system.parameters_type.model_validate({name: value})
                except ValidationError as error:
                    if problems := [cause for cause in error.errors() if name in cause["loc"][:1]]:
                        requirement = requirement_of(*problems)
                        self.add_error(name, f"“{value}” will not do: {name} {requirement}.")

    def gold(self) -> Gold | None:
        return self._golds.get(self.cleaned_data.get("gold", ""))

    def grid(self) -> dict[str, list[str]]:
        given = {name: values_of(self.cleaned_data[name]) for name in self._parameters}
        return {name: values for name, values in given.items() if values}


class SubmitForm(forms.Form):
    field_aliases = {"system": "name"}

    name = forms.CharField(label="System")
    replace = replace_field()
    file = forms.FileField(label="Answers")
    task = forms.ChoiceField(choices=[("", "As the file says"), *Task.choices], required=False)
    sees = forms.ChoiceField(
        label="An illustrator saw the pool’s",
        choices=[("", "not stated"), *zip(SEES, SEES, strict=True)],
        required=False,
    )
    encoding = encoding_field()


class RenameForm(forms.Form):
    name = forms.CharField(required=False)


class RulesForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Dataset
        fields = ["leaderboard_is_public", "hides_test", "daily_submissions"]
        labels = {
            "leaderboard_is_public": "Anyone may read the leaderboard",
            "hides_test": "Hide the test gold from researchers",
            "daily_submissions": "Submissions a day, while it is hidden",
        }
        help_texts = {
            "leaderboard_is_public": "Visitors see scores and charts, but no picture, text or tag.",
            "hides_test": "The tags, captions and credits of all items outside train and dev.",
            "daily_submissions": "Each researcher's uploads and runs. Dev alone is free.",
        }

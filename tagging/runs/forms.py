"""The form that starts runs."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from django import forms
from django.http import QueryDict
from pydantic.fields import FieldInfo

from corpus.golds.versions import usable_golds
from corpus.models import Dataset, Gold, Split
from picturable.systems.auto.tagger import Auto
from picturable.systems.base import VOCABULARY
from picturable.systems.catalogue import BASELINES, catalogue
from tagging.forms import SystemsForm
from tagging.models import Run
from tagging.runs.plan import MAX_SEEDS, Design, plan_runs

MAX_LENGTH_OF_ONE_LINE = 60


def replace_field() -> forms.Field:
    return forms.BooleanField(label="Replace my row of this name", required=False)


class ApplyForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.none(), to_field_name="name", empty_label=None)
    name = forms.CharField(label="Name of the row", required=False)
    replace = replace_field()

    def __init__(self, run: Run, data: QueryDict | None = None) -> None:
        initial = {"name": f"{run.label[:30]}-from-{run.dataset.name[:28]}"}
        super().__init__(data, initial=initial, auto_id="apply-%s")
        self.datasets = Dataset.objects.exclude(pk=run.dataset_id)
        self.fields["dataset"].queryset = self.datasets  # type: ignore[attr-defined]


class RunForm(SystemsForm):
    """The systems to run, and a field for each parameter that any of them has."""

    field_aliases = {name: f"run_{name}" for name in ("name", "split", "replace")}

    systems = forms.MultipleChoiceField(
        choices=lambda: [(name, name) for name in catalogue()],
        widget=forms.CheckboxSelectMultiple,
        initial=[Auto.name, *(system.name for system in BASELINES)],
        error_messages={"required": "Tick at least one system."},
    )

    folds = forms.BooleanField(
        label="Cross-validate",
        required=False,
        help_text="Ten folds, even if the dataset has a train split.",
    )
    # The prefix keeps these fields apart from a plug-in's parameters.
    run_name = forms.CharField(
        label="Name", required=False, help_text="Of its row on the leaderboard."
    )
    run_replace = replace_field()
    run_seeds = forms.IntegerField(
        label="Seeds",
        required=False,
        min_value=1,
        max_value=MAX_SEEDS,
        widget=forms.NumberInput({"placeholder": 1}),
        help_text="Several seeds give one row, with their mean and deviation.",
    )
    run_split = forms.ChoiceField(
        label="Tag only", required=False, choices=[("", "every split"), *Split.choices]
    )
    run_limit = forms.IntegerField(
        label="Only the first", required=False, min_value=1, help_text="A number of items."
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.dataset = dataset
        self.golds = {str(gold): gold for gold in usable_golds(dataset)}
        self.fields["gold"] = gold_field(self.golds)
        self.fields["train_gold"] = forms.ChoiceField(
            label="Learn from",
            required=False,
            choices=[("", "the same gold"), *((name, name) for name in self.golds)],
        )
        self.systems_by_parameter: dict[str, list[str]] = {}
        for system in catalogue().values():
            for name, info in system.parameters_type.model_fields.items():
                self.fields.setdefault(name, _parameter_field(name, info))
                self.systems_by_parameter.setdefault(name, []).append(system.name)

    def parameter_fields(self) -> list[tuple[forms.BoundField, list[str]]]:
        return [(self[name], systems) for name, systems in self.systems_by_parameter.items()]

    def runs(self) -> list[Run]:
        systems, folds = self.cleaned_data["systems"], self.cleaned_data["folds"]
        # The page hides the fields of systems that are not ticked, so their values are ignored.
        changed = [
            name
            for name in self.changed_data
            if set(self.systems_by_parameter.get(name, ())) & set(systems)
        ]
        settings = {name: self.cleaned_data[name] for name in changed if self.cleaned_data[name]}
        gold = self.golds.get(self.cleaned_data["gold"])
        vocabulary, is_strict = self.cleaned_data["vocabulary"], self.cleaned_data["is_strict"]
        sources = {VOCABULARY: str(vocabulary.pk)} if vocabulary else {}
        return plan_runs(
            self.dataset,
            systems,
            gold,
            settings,
            sources=sources,
            folds=folds,
            is_strict=is_strict,
            design=self._design(),
        )

    def _design(self) -> Design:
        given = self.cleaned_data
        return Design(
            name=given["run_name"],
            seeds=given["run_seeds"] or 1,
            split=given["run_split"],
            limit=given["run_limit"],
            train_gold=self.golds.get(given["train_gold"]),
        )


def gold_field(golds: Mapping[str, Gold]) -> forms.Field:
    return forms.ChoiceField(
        choices=[(name, f"{name} ({gold.get_profile_display()})") for name, gold in golds.items()],
        required=bool(golds),
        help_text="The reference tags. Their kind, in brackets, decides which words the systems "
        "may give. A run is scored against every gold of that kind.",
    )


def _parameter_field(name: str, info: FieldInfo) -> forms.Field:
    """Returns a text or choice field. The system validates the value, as it does for `--set`."""
    common: dict[str, Any] = {
        "label": name,
        "help_text": info.description,
        "initial": str(info.default),
        "required": False,
    }
    if get_origin(info.annotation) is Literal:
        choices = [(choice, choice) for choice in get_args(info.annotation)]
        return forms.ChoiceField(choices=choices, **common)
    is_long = len(common["initial"]) > MAX_LENGTH_OF_ONE_LINE
    return forms.CharField(widget=forms.Textarea({"rows": 5}) if is_long else None, **common)

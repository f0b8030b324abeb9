from base64 import b64decode
from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from django import forms
from django.http import QueryDict
from pydantic.fields import FieldInfo

from common.forms import LanguageField
from corpus.models import Dataset, Gold, Split
from knowledge.models import Knowledge
from picturable.errors import Refusal
from picturable.formats.datasets.records import MAX_TEXT_LENGTH
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES
from picturable.images import decoding
from picturable.systems.auto.tagger import Auto
from picturable.systems.base import VOCABULARY, Document
from picturable.systems.catalogue import BASELINES, catalogue, families
from picturable.systems.documents import document_of
from picturable.text.languages import name_of
from tagging.models import Run
from tagging.predict import tags as predict
from tagging.runs.plan import MAX_SEEDS, Design, plan_runs

PICTURE_MARK = "[picture]"
MAX_LENGTH_OF_ONE_LINE = 60


class VocabularyField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj} ({name_of(obj.language)})"


def vocabulary_field() -> "forms.ModelChoiceField[Knowledge]":
    return VocabularyField(
        Knowledge.ready(Knowledge.Kind.VOCABULARY),
        required=False,
        empty_label="None",
        help_text="Its labels replace their synonyms. Add one under Knowledge.",
    )


def strict_field() -> forms.Field:
    return forms.BooleanField(label="Only the vocabulary’s terms", required=False)


class SystemsForm(forms.Form):
    """A form with a field "systems" of checkboxes."""

    vocabulary = vocabulary_field()
    is_strict = strict_field()

    def families(self) -> dict[str, list[tuple[Any, str, str | None]]]:
        """Groups the boxes, each with its system's summary and missing extra."""
        boxes = {box.data["value"]: box for box in self["systems"]}
        grouped = {
            family: [
                (boxes[system.name], system.summary, system.missing_extra())
                for system in systems
                if system.name in boxes
            ]
            for family, systems in families().items()
        }
        grouped["Named runs"] = [
            (box, "", None) for name, box in boxes.items() if name not in catalogue()
        ]
        return {family: choices for family, choices in grouped.items() if choices}


class RunForm(SystemsForm):
    """The systems to run, and a field for each parameter that any of them has."""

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
        label="Name", required=False, help_text="A named run has a leaderboard row of its own."
    )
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
        self.golds = {str(gold): gold for gold in dataset.golds.all()}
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


class IllustrateForm(forms.Form):
    text = forms.CharField(
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 12, "placeholder": "Paste an article or a paragraph."}),
    )

    def __init__(self, systems: list[str], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["system"] = forms.ChoiceField(
            choices=[(name, name) for name in systems],
            required=False,
            help_text="Those that need training are offered once they have been run.",
        )


class TryForm(SystemsForm):
    image = forms.FileField(
        label="Picture", required=False, widget=forms.FileInput({"accept": "image/*"})
    )
    # The page sends the last picture back in base64, so that it need not be chosen again.
    kept = forms.CharField(required=False, widget=forms.HiddenInput)
    title = forms.CharField(required=False, max_length=MAX_TEXT_LENGTH)
    text = forms.CharField(
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 8}),
        help_text=f"Write {PICTURE_MARK} where the picture stands, if you know.",
    )
    language = LanguageField(help_text="If it is empty, it is detected.")
    address = forms.CharField(label="Or a page’s address", required=False)
    # The page sends back the address that it last tagged, to tell an old address from a new one.
    last_address = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, systems: list[str], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["systems"] = forms.MultipleChoiceField(
            choices=[(name, name) for name in systems],
            initial=[name for name in systems if name in (systems[0], "auto", "auto-vision")],
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": "Tick at least one system."},
        )

    @property
    def wants_page(self) -> bool:
        """If the form has both an address and a picture with its text, the newer counts."""
        data = self.cleaned_data
        is_old = data["address"] == data["last_address"]
        return bool(data["address"]) and not data["image"] and not (is_old and data["text"])

    def used_fields(self) -> QueryDict:
        """Returns the form's data without the input that was not tagged."""
        data = QueryDict(mutable=True)
        data.setlist("systems", self.cleaned_data["systems"])
        for name in ["address"] if self.wants_page else ["title", "text"]:
            data[name] = self.cleaned_data[name]
        data["language"] = self.cleaned_data["language"]
        for name in self.data.keys() & {"vocabulary", "is_strict"}:
            data[name] = self.data[name]
        data["last_address"] = data.get("address", "")
        return data

    def document(self) -> tuple[Document, bytes]:
        data = self.cleaned_data
        if self.wants_page:
            return predict.of_page(data["address"], data["language"])
        try:
            picture = (
                data["image"].read(MAX_PICTURE_BYTES) if data["image"] else b64decode(data["kept"])
            )
        except ValueError:
            picture = b""
        if not picture:
            raise Refusal("Choose a picture and paste its text, or give a page's address.")
        before, mark, after = data["text"].replace("\r\n", "\n").partition(PICTURE_MARK)
        offset = len(before) if mark else None
        image = decoding.decode(picture)
        return document_of(image, before + after, data["title"], offset, data["language"]), picture

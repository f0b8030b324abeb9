"""The forms of "Try it" and "Illustrate"."""

from base64 import b64decode
from collections import Counter
from contextlib import suppress
from typing import Any

from django import forms
from django.http import QueryDict

from common.forms import LanguageField
from picturable.errors import Refusal
from picturable.formats.datasets.records import MAX_TEXT_LENGTH
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES
from picturable.systems.store import fingerprint
from picturable.systems.tagging import default_systems
from tagging.forms import SystemsForm
from tagging.models import Task
from tagging.predict import tags as predict
from tagging.predict.inputs import Given, at_address, with_own_text
from tagging.runs.trained_models import chosen_model, trained_rows

PICTURE_MARK = "[picture]"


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
    # That copy has no metadata, so the picture's own title and caption come back beside it.
    own_title = forms.CharField(required=False, widget=forms.HiddenInput)
    own_text = forms.CharField(required=False, widget=forms.HiddenInput)
    title = forms.CharField(required=False, max_length=MAX_TEXT_LENGTH)
    text = forms.CharField(
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 5}),
        help_text=f"Write {PICTURE_MARK} where the picture stands, if you know.",
    )
    language = LanguageField(help_text="If it is empty, it is detected.")
    address = forms.CharField(
        label="Or the address of a page or a picture",
        required=False,
        widget=forms.TextInput({"placeholder": "https://…", "inputmode": "url"}),
    )
    # The page sends back the address that it last tagged, and a digest of the text, to tell old
    # ones from new ones.
    last_address = forms.CharField(required=False, widget=forms.HiddenInput)
    last_text = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        ready, runs = predict.ready(), trained_rows(Task.TAGGING)
        uses = Counter([*ready, *(run.label for run in runs)])
        # A model goes by its run's number where its name alone could mean something else.
        self.models = {
            run.label if uses[run.label] == 1 else str(run.pk): run.model for run in runs
        }
        labels = {name: str(model) for name, model in self.models.items()}
        if (default := chosen_model()) and default not in self.models.values():
            self.models[str(default.pk)] = default
            labels[str(default.pk)] = f"{default}, as it was chosen"
        chosen = [name for name, model in self.models.items() if model.is_chosen]
        self.fields["systems"] = forms.MultipleChoiceField(
            choices=[*((name, name) for name in ready), *labels.items()],
            initial=[*chosen, default_systems()[0].name],
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": "Tick at least one system."},
        )

    def groups(self) -> dict[str, list[tuple[Any, str, str | None]]]:
        boxes = [box for box in self["systems"] if box.data["value"] in self.models]
        groups = self.families(without=self.models)
        if boxes:
            groups["Trained models"] = [(box, "", None) for box in boxes]
        return groups

    @property
    def wants_page(self) -> bool:
        """If the form has both an address and a picture with its text, the newer counts."""
        data = self.cleaned_data
        address = data.get("address")
        is_old = address == data.get("last_address")
        return bool(address) and not data.get("image") and not (is_old and data.get("text"))

    @property
    def _digest_of_text(self) -> str:
        return fingerprint(self.cleaned_data["title"], self.cleaned_data["text"])

    @property
    def _has_text_to_use(self) -> bool:
        """A new picture is tagged at once, while the last picture's text is still in the form."""
        data = self.cleaned_data
        return not self.wants_page and not (
            data["image"] and data["last_text"] == self._digest_of_text
        )

    def used_fields(self) -> QueryDict:
        """Returns the form's data without the input that was not tagged."""
        data = QueryDict(mutable=True)
        data.setlist("systems", self.cleaned_data["systems"])
        if self.wants_page:
            data["address"] = self.cleaned_data["address"]
        elif self._has_text_to_use:
            data["title"], data["text"] = self.cleaned_data["title"], self.cleaned_data["text"]
            data["last_text"] = self._digest_of_text
        data["language"] = self.cleaned_data["language"]
        for name in self.data.keys() & {"vocabulary", "is_strict"}:
            data[name] = self.data[name]
        data["last_address"] = data.get("address", "")
        return data

    def picture(self) -> Given:
        """Returns the picture with the text that it came with. Other fields may have errors."""
        data = self.cleaned_data
        if self.wants_page:
            return at_address(data["address"])
        if data.get("image"):
            return with_own_text(data["image"].read(MAX_PICTURE_BYTES))
        with suppress(ValueError):
            if kept := b64decode(data.get("kept", "")):
                return Given(kept, data.get("own_text", ""), data.get("own_title", ""))
        raise Refusal("Choose a picture, or give an address.")

    def with_typed_text(self, given: Given) -> Given:
        data = self.cleaned_data
        if not self._has_text_to_use:
            return given
        given = given._replace(title=data["title"] or given.title)
        before, mark, after = data["text"].replace("\r\n", "\n").partition(PICTURE_MARK)
        if not data["text"]:
            return given
        return given._replace(text=before + after, image_offset=len(before) if mark else None)

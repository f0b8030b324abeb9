"""The fields that choose systems and a vocabulary, which several forms share."""

from collections.abc import Container
from typing import Any

from django import forms

from knowledge.models import Knowledge
from picturable.systems.catalogue import families
from picturable.text.languages import name_of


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

    def families(
        self, without: Container[str] = ()
    ) -> dict[str, list[tuple[Any, str, str | None]]]:
        """Groups the boxes, each with its system's summary and missing extra."""
        boxes = {box.data["value"]: box for box in self["systems"]}
        grouped = {
            family: [
                (boxes[system.name], system.summary, system.missing_extra())
                for system in systems
                if system.name in boxes and system.name not in without
            ]
            for family, systems in families().items()
        }
        return {family: choices for family, choices in grouped.items() if choices}

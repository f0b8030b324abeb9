"""Naming a refusal's field for the reader of a page that has no form to show it in."""

from django.forms.utils import pretty_name

# The other fields are labelled with their names.
LABELS = {"folds": "Cross-validate", "map": "Column names", "markup": "Texts are written in"}


def with_label(message: str, field: str) -> str:
    return f"{message} (Field: “{LABELS.get(field, pretty_name(field))}”)" if field else message

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from picturable.errors import Refusal
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.text.languages import language_code


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class MappingField(forms.CharField):
    """A field for pairs such as `text=body, image=file`, like the `--map` option of a command."""

    def clean(self, value: Any) -> dict[str, str]:
        try:
            return pairs_in(super().clean(value))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class LinesField(forms.CharField):
    def to_python(self, value: Any) -> str:
        # A browser counts a line end as one character, but sends it as two.
        return (super().to_python(value) or "").replace("\r\n", "\n")


class LanguageField(forms.CharField):
    """An optional language, by its code or its name. The cleaned value is the code, or ""."""

    def __init__(self, **options: Any) -> None:
        hint = {"placeholder": "Such as de or German", "autocomplete": "off"}
        super().__init__(required=False, max_length=40, widget=forms.TextInput(hint), **options)

    def clean(self, value: Any) -> str:
        given: str = super().clean(value)
        try:
            return given and language_code(given)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


def pairs_in(text: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in text.split(",") if pair.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise Refusal("Write pairs such as text=body, with commas between.")
    return {name.strip(): column.strip() for name, _, column in pairs}


ENCODINGS = {
    DEFAULT_ENCODING: "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "iso8859-15": "Western European (ISO 8859-15)",
    "mac_roman": "Western European (Mac Roman)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp1258": "Vietnamese (Windows-1258)",
    "gb18030": "Simplified Chinese (GBK, GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "cp949": "Korean (EUC-KR)",
}


def encoding_field() -> forms.Field:
    return forms.TypedChoiceField(
        choices=ENCODINGS.items(), required=False, empty_value=DEFAULT_ENCODING
    )


def contact_field() -> forms.Field:
    return forms.CharField(
        required=False,
        max_length=200,
        help_text="An email address or a web page, which sites are told from now on. "
        "Wikipedia insists on one.",
    )


def post_data(request: HttpRequest) -> QueryDict | None:
    """Returns the data to bind a form to, or None if the request is not a POST.

    The usual `request.POST or None` would miss a POST in which every box is unticked.
    """
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_shown_on(form: forms.BaseForm, default_field: str | None = None) -> Iterator[None]:
    """Turns a `Refusal` raised in the block into an error on the form.

    A view can then call the same functions as a command, and keep what the user typed. The
    error goes to the refusal's field, or else to `default_field`, or else to the top. A form that
    has other names for its fields maps to them in `field_aliases`, such as `{"map": "mapping"}`.
    """
    try:
        yield
    except Refusal as refusal:
        field = getattr(form, "field_aliases", {}).get(refusal.field, refusal.field)
        form.add_error(field if field in form.fields else default_field, str(refusal))

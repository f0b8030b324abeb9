from typing import Any

from django import forms
from django.core.validators import URLValidator

from common.forms import LanguageField, contact_field, encoding_field
from knowledge.models import Knowledge
from picturable.text.languages import ENGLISH, LANGUAGES, name_of


class KnowledgeForm(forms.Form):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in Knowledge.Kind.values])
    file = forms.FileField(required=False, help_text="Plain, or compressed as .gz, .bz2 or .xz.")
    address = forms.CharField(
        label="Or its address", required=False, validators=[URLValidator(["http", "https"])]
    )
    language = LanguageField(help_text="It serves texts of this language. Empty means English.")
    encoding = encoding_field()
    contact = contact_field()

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        if not self.errors and bool(cleaned["file"]) == bool(cleaned["address"]):
            raise forms.ValidationError("Give either a file or an address.")
        return cleaned


class WikipediaForm(forms.Form):
    language = forms.ChoiceField(
        label="Wikipedia’s language",
        choices=[(code, name_of(code)) for code in sorted(LANGUAGES, key=name_of)],
        initial=ENGLISH,
        required=False,
    )
    contact = contact_field()

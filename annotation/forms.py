import re
from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import digest_of
from annotation.campaigns.votes import MAX_VOTES, VoteRules
from annotation.study.questionnaires import MAX_ANSWER_LENGTH, Question
from common.forms import LinesField, MappingField, encoding_field


class SignUpForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Choose a name"),
        max_length=150,
        help_text=gettext_lazy("Letters, digits and @ . + - _"),
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )
    password = forms.CharField(
        label=gettext_lazy("Choose a password"),
        strip=False,
        validators=[password_validation.validate_password],
        help_text=gettext_lazy("At least 8 characters, and not a common password."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class ParticipantForm(forms.Form):
    participant = forms.CharField(
        label=gettext_lazy("Your participant id"),
        max_length=100,
        widget=forms.TextInput({"dir": "ltr"}),
    )

    def __init__(self, data: QueryDict | None, id_in_link: str) -> None:
        super().__init__(data, initial={"participant": id_in_link})
        # Django takes a disabled field's value from `initial`, whatever is sent.
        self.fields["participant"].disabled = bool(id_in_link)


class MembersForm(forms.Form):
    names = forms.CharField(label="Add people", help_text="Their names, with spaces between.")


class CheckForm(forms.Form):
    item = forms.CharField(
        label="Item id", max_length=255, help_text="It is on the picture’s page, under “Id”."
    )
    known_tags = forms.CharField(
        max_length=5000,
        help_text="With commas between. List all that a careful person might pick: "
        "an answer passes if two of its first five tags are among them.",
    )

    def clean_known_tags(self) -> list[str]:
        return re.split(r"\s*[,;]\s*", self.cleaned_data["known_tags"])


class PracticeForm(CheckForm):
    explanation = forms.CharField(
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="People read this, with the known tags, once they have answered.",
    )


class RewardForm(forms.Form):
    reward = forms.DecimalField(min_value=0, max_digits=9, decimal_places=2, required=False)


class QuestionnaireForm(forms.Form):
    """Every question may be left open. `asked` shows whether the questions have changed since."""

    asked = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, questions: list[Question], data: QueryDict | None = None) -> None:
        digest = digest_of(repr(questions))
        self.is_outdated = data is not None and data.get("asked") != digest
        super().__init__(None if self.is_outdated else data, initial={"asked": digest})
        self._questions = {f"question_{n}": question for n, question in enumerate(questions, 1)}
        for name, (text, choices) in self._questions.items():
            self.fields[name] = _choice_field(text, choices) if choices else _text_field(text)

    def answers(self) -> dict[str, str]:
        return {text: self.cleaned_data[name] for name, (text, _) in self._questions.items()}


def _choice_field(question: str, choices: list[str]) -> forms.Field:
    options = [(choice, choice) for choice in choices]
    return forms.ChoiceField(
        label=question, choices=options, widget=forms.RadioSelect, required=False
    )


def _text_field(question: str) -> forms.Field:
    return LinesField(
        label=question,
        max_length=MAX_ANSWER_LENGTH,
        required=False,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
        help_text=_("Up to %(count)s characters.") % {"count": MAX_ANSWER_LENGTH},
    )


class TagImportForm(forms.Form):
    field_aliases = {"map": "mapping"}

    file = forms.FileField(
        help_text="An export from Picturable (.jsonl, .csv), SemEval gold (.semeval, .gold), "
        "or a Mechanical Turk batch (.csv)."
    )
    mapping = MappingField(
        label="Column names",
        required=False,
        help_text="Only if yours differ, as in: id=Input.image_url, tags=Answer.tag*",
    )
    encoding = encoding_field()
    model_labelled = forms.BooleanField(
        label="These tags come from a model or a script",
        required=False,
        help_text="The campaign and its golds are then marked as model-labelled.",
    )


class FreezeForm(forms.Form):
    min_votes = forms.IntegerField(
        label="Fewest votes for a tag",
        min_value=1,
        max_value=MAX_VOTES,
        required=False,
        help_text="With 2, a tag that only one person gave stays out of the gold.",
    )
    synonyms = LinesField(
        required=False,
        widget=forms.Textarea({"rows": 5, "placeholder": "sea, ocean", "dir": "auto"}),
        help_text="A group a line, with commas between. Where a picture has several tags of a "
        "group, they become the first of those, and their votes add up.",
    )

    def __init__(self, data: QueryDict | None, **options: Any) -> None:
        if data is not None:
            # The ticked suggestions join the list, so that they are kept if the form comes back.
            data = data.copy()
            lines = [*data.get("synonyms", "").splitlines(), *data.getlist("suggested")]
            data["synonyms"] = "\n".join(lines)
        super().__init__(data, **options)

    def rules(self) -> VoteRules:
        return VoteRules(self.cleaned_data["min_votes"] or 1, self.cleaned_data["synonyms"])

    def as_default(self) -> bool | None:
        return {"yes": True, "no": False}.get(self.data.get("default", ""))

import re
from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.db.models import QuerySet
from django.http import QueryDict

from accounts.models import digest_of
from annotation.models import ANSWERED, Assignment, Campaign, State
from annotation.study.questionnaires import MAX_ANSWER_LENGTH, Question
from common.forms import LinesField, MappingField, encoding_field
from common.web import ids_in

MAX_ANNOTATORS_LISTED = 500


class SignUpForm(forms.Form):
    name = forms.CharField(
        label="Choose a name",
        max_length=150,
        help_text="Letters, digits and @ . + - _",
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )
    password = forms.CharField(
        label="Choose a password",
        strip=False,
        validators=[password_validation.validate_password],
        help_text="At least 8 characters, and not a common password.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class ParticipantForm(forms.Form):
    participant = forms.CharField(label="Your participant id", max_length=100)


class MembersForm(forms.Form):
    names = forms.CharField(label="Add people", help_text="Their names, with spaces between.")


class CheckForm(forms.Form):
    item = forms.CharField(
        label="Item id", max_length=255, help_text="It is on the picture’s page, under “Id”."
    )
    known_tags = forms.CharField(
        max_length=5000,
        help_text="With commas between. List all that a careful person might pick: "
        "an answer passes if it has two of them.",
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
    reward = forms.DecimalField(
        label="The study’s reward",
        min_value=0,
        max_digits=9,
        decimal_places=2,
        required=False,
        help_text="Prolific pays this when you approve, so the bonus is the rest.",
    )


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
        help_text=f"Up to {MAX_ANSWER_LENGTH:,} characters.",
    )


class ReviewFilter(forms.Form):
    state = forms.ChoiceField(
        label="Show",
        choices=[
            (State.SUBMITTED.value, "not yet reviewed"),
            (State.APPROVED.value, "approved"),
            (State.REJECTED.value, "rejected"),
            ("any", "all work"),
        ],
        required=False,
    )

    def __init__(self, campaign: Campaign, query: QueryDict) -> None:
        super().__init__(query)
        self.campaign = campaign
        everyone = campaign.annotators()
        self.fields["annotator"] = field = forms.ModelChoiceField(
            everyone, label="By", required=False
        )
        # The People tab leads to the work of those who are not listed.
        chosen = everyone.filter(pk__in=ids_in([query.get("annotator", "")]))
        listed = dict.fromkeys([*everyone[:MAX_ANNOTATORS_LISTED], *chosen])
        field.widget.choices = [("", "anyone"), *((one.pk, str(one)) for one in listed)]

    def work(self) -> QuerySet[Assignment]:
        # An invalid filter must select nothing, because bulk verdicts apply to the selection.
        if not self.is_valid():
            return Assignment.objects.none()
        state = self.cleaned_data["state"] or State.SUBMITTED
        work = self.campaign.assignments.filter(state__in=ANSWERED if state == "any" else [state])
        if annotator := self.cleaned_data["annotator"]:
            work = work.filter(annotator=annotator)
        return work.order_by("pk")

    def work_for_all(self) -> QuerySet[Assignment]:
        """Returns the assignments that "approve all" and "reject all" apply to.

        Earlier verdicts are overturned only if the filter shows just approved or just rejected
        work.
        """
        work = self.work()
        return work.filter(state=State.SUBMITTED) if self.data.get("state") == "any" else work


class _IdListField(forms.TypedMultipleChoiceField):
    def valid_value(self, value: Any) -> bool:
        return bool(re.fullmatch("[0-9]{1,18}", value))


class VerdictForm(forms.Form):
    """A reviewer's verdict. The pressed button applies it to one row, the ticked rows or all."""

    action = forms.RegexField(r"^(approve|reject):(all|ticked|[0-9]{1,18})$")
    ticked = _IdListField(coerce=int, required=False)
    reason = forms.CharField(label="Reason for rejecting", max_length=1000, required=False)
    shown_at = forms.FloatField(min_value=0, max_value=10**11, widget=forms.HiddenInput)

    def clean_action(self) -> list[str]:
        return str(self.cleaned_data["action"]).split(":")


class TagImportForm(forms.Form):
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

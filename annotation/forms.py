import re
from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.db.models import QuerySet
from django.http import QueryDict

from annotation.models import ANSWERED, Assignment, Campaign, State
from common.forms import MappingField, encoding_field
from corpus.models import Split
from corpus.orders import ITEM_ORDERS

RULES = [
    "annotators_per_item",
    "min_tags",
    "min_approval",
    "min_reviewed",
    "lease_minutes",
    "cap",
    "check_every",
    "open_to_all",
]
CROWD_SETTINGS = ["participant_parameter", "completion_code", "completion_url"]


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Campaign
        fields = [*RULES, "instructions", *CROWD_SETTINGS]
        widgets = {"instructions": forms.Textarea({"rows": 14})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.is_judging:
            del self.fields["min_tags"]


class NewCampaignForm(SettingsForm):
    split = forms.ChoiceField(
        choices=[("", "all items"), *((split, split) for split in Split.values)], required=False
    )
    limit = forms.IntegerField(
        label="Only the first",
        min_value=1,
        max_value=10**9,
        required=False,
        help_text="A number of items. Leave empty for all.",
    )

    order = forms.ChoiceField(
        label="Take first the items",
        choices=lambda: [
            ("", "that come first"),
            *((name, order.label) for name, order in ITEM_ORDERS.items()),
        ],
        required=False,
        help_text="Any other order is recorded, as its sample is not random.",
    )

    class Meta(SettingsForm.Meta):
        fields = ["name", "split", "order", "limit", *RULES, "instructions"]
        help_texts = {"name": "Its gold will have this name too."}


class JudgingCampaignForm(NewCampaignForm):
    """The instance comes with all the runs that can be judged."""

    judges = forms.MultipleChoiceField(label="Runs to judge", widget=forms.CheckboxSelectMultiple)

    class Meta(NewCampaignForm.Meta):
        fields = ["name", "judges", "pool_depth", *NewCampaignForm.Meta.fields[1:]]
        help_texts = {}

    def __init__(self, *args: Any, instance: Campaign) -> None:
        super().__init__(*args, instance=instance, initial={"judges": []})
        self.fields["judges"].choices = [(run, run) for run in instance.judges]  # type: ignore[attr-defined]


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
        self.fields["annotator"] = forms.ModelChoiceField(
            campaign.annotators(), label="By", empty_label="anyone", required=False
        )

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

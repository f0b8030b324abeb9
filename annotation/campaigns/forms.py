"""The forms that make a campaign and change its settings."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import ValidationError

from annotation.campaigns.kinds import Judging, Tagging
from annotation.campaigns.settings import GROUPS, SETTINGS, check_texts
from annotation.models import Campaign
from common.forms import LinesField
from corpus.models import Split
from corpus.orders import ITEM_ORDERS
from corpus.tag_sources import RUNS, TAG_SOURCES
from knowledge.models import Knowledge

TEXT_ROWS = {"instructions": 14, "consent_text": 8, "questions_before": 4, "questions_after": 4}


class Group(NamedTuple):
    title: str
    fields: list[forms.BoundField]

    @property
    def has_errors(self) -> bool:
        return any(field.errors for field in self.fields)


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    template_name = "annotation/settings_form.html"

    class Meta:
        model = Campaign
        fields = SETTINGS
        widgets = {name: forms.Textarea({"rows": rows}) for name, rows in TEXT_ROWS.items()}
        field_classes = dict.fromkeys(TEXT_ROWS, LinesField)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["vocabulary"].queryset = Knowledge.ready(Knowledge.Kind.VOCABULARY)
        fields["vocabulary"].empty_label = "none"
        for name in self.instance.kind.unused_settings:
            fields.pop(name, None)

    def ungrouped(self) -> list[forms.BoundField]:
        grouped = {name for names in GROUPS.values() for name in names}
        return [field for field in self if field.name not in grouped]

    def groups(self) -> Iterator[Group]:
        for title, names in GROUPS.items():
            if fields := [self[name] for name in names if name in self.fields]:
                yield Group(title, fields)

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        try:
            check_texts(self.instance)
        except ValidationError as error:
            self.add_error(None, error)


class NewCampaignForm(SettingsForm):
    split = forms.ChoiceField(
        choices=[("", "all items"), *((split, split) for split in Split.values)], required=False
    )
    limit = forms.IntegerField(
        label="Number of pictures",
        min_value=1,
        max_value=10**9,
        required=False,
        help_text="Leave empty for all.",
    )
    order = forms.ChoiceField(
        label="Start with the pictures",
        choices=lambda: [
            ("", "that come first in the dataset"),
            *((name, order.label) for name, order in ITEM_ORDERS.items()),
        ],
        required=False,
        help_text="Any other order is recorded, as its sample is not random.",
    )

    class Meta(SettingsForm.Meta):
        fields = ["name", "split", "order", "limit", *SETTINGS]
        help_texts = {"name": "The gold standard made from its tags gets this name too."}


class JudgingCampaignForm(NewCampaignForm):
    judges = forms.MultipleChoiceField(label="Runs to judge", widget=forms.CheckboxSelectMultiple)

    class Meta(NewCampaignForm.Meta):
        fields = ["name", "judges", "pool_depth", *NewCampaignForm.Meta.fields[1:]]
        help_texts = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.runs = list(TAG_SOURCES[RUNS].choices(self.instance.dataset))
        self.fields["judges"].choices = [(run, run) for run in self.runs]  # type: ignore[attr-defined]


NEW_CAMPAIGN_FORMS = {Tagging.name: NewCampaignForm, Judging.name: JudgingCampaignForm}

"""The review page's filter, and its verdicts."""

import re
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import QueryDict

from annotation.models import ANSWERED, Assignment, Campaign, State
from common.web import ids_in

MAX_ANNOTATORS_LISTED = 500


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
        self.campaign, self.query = campaign, query.urlencode()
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

    def work_for_all(self, shown_at: float) -> QuerySet[Assignment]:
        """Returns the assignments that "approve all" and "reject all" apply to.

        Earlier verdicts are overturned only if the filter shows just approved or just rejected
        work. Work that arrived after the page was shown is left out, because nobody has seen it.
        """
        was_shown = Q(answered_at__lte=datetime.fromtimestamp(shown_at, UTC)) | Q(answered_at=None)
        work = self.work().filter(was_shown)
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

"""The review page's filter, and its verdicts."""

import re
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Case, F, OrderBy, Q, QuerySet, When
from django.db.models.expressions import Combinable
from django.http import QueryDict

from annotation.models import ANSWERED, Assignment, Campaign, State
from annotation.statistics.annotators import AnnotatorFigures
from annotation.statistics.cache import Figures, figures_of
from common.web import ids_in
from picturable.measures.screening import Sign

MAX_ANNOTATORS_LISTED = 500
LEFT_OUT, ANY_SIGN, NO_SIGN = "left-out", "any", "none"


class ReviewFilter(forms.Form):
    state = forms.ChoiceField(
        label="Show",
        choices=[
            (State.SUBMITTED.value, "not yet reviewed"),
            (State.APPROVED.value, "approved"),
            (State.REJECTED.value, "rejected"),
            (LEFT_OUT, "left out of the gold"),
            ("any", "all work"),
        ],
        required=False,
    )
    sign = forms.ChoiceField(
        label="Of people with",
        choices=[
            ("", "any or no sign"),
            (ANY_SIGN, "a sign"),
            (NO_SIGN, "no sign"),
            *((sign.value, sign.label) for sign in Sign),
        ],
        required=False,
    )
    order = forms.ChoiceField(
        label="First",
        choices=[("", "the oldest"), ("doubt", "the most doubtful"), ("speed", "the fastest")],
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
        states = ANSWERED if state in ("any", LEFT_OUT) else [state]
        work = self.campaign.assignments.filter(state__in=states)
        if state == LEFT_OUT:
            work = work.exclude(exclusion="")
        if annotator := self.cleaned_data["annotator"]:
            work = work.filter(annotator=annotator)
        if (sign := self.cleaned_data["sign"]) == NO_SIGN:
            work = work.exclude(annotator__in=self.doubtful) if self.is_screened else work.none()
        elif sign:
            ids = [pk for pk, record in self.doubtful.items() if sign in (ANY_SIGN, *record.signs)]
            work = work.filter(annotator__in=ids)
        return work.order_by(*self._order(), "pk")

    @cached_property
    def figures(self) -> Figures:
        return figures_of(self.campaign)

    @property
    def is_screened(self) -> bool:
        return self.figures.dashboard is not None

    @cached_property
    def doubtful(self) -> dict[int, AnnotatorFigures]:
        """The records of those with a sign, the most doubtful first."""
        records = [(pk, record) for pk, record in self.figures.records.items() if record.signs]
        return dict(sorted(records, key=lambda pair: pair[1].doubt, reverse=True))

    def _order(self) -> list[Combinable | OrderBy]:
        if self.cleaned_data["order"] == "speed":
            return [F("seconds").asc(nulls_last=True)]
        if self.cleaned_data["order"] != "doubt" or not self.doubtful:
            return []
        ranked = list(self.doubtful)[:MAX_ANNOTATORS_LISTED]
        places = (When(annotator=pk, then=place) for place, pk in enumerate(ranked))
        return [Case(*places, default=len(ranked))]

    def work_for_all(self, shown_at: float) -> QuerySet[Assignment]:
        """Returns the assignments that "approve all" and "reject all" apply to.

        Earlier verdicts are overturned only if the filter shows just approved or just rejected
        work. Work that arrived after the page was shown is left out, because nobody has seen it.
        """
        was_shown = Q(answered_at__lte=datetime.fromtimestamp(shown_at, UTC)) | Q(answered_at=None)
        work = self.work().filter(was_shown)
        return work.filter(state=State.SUBMITTED) if self.shows_every_state else work

    @property
    def shows_every_state(self) -> bool:
        return self.data.get("state") in ("any", LEFT_OUT)


class _IdListField(forms.TypedMultipleChoiceField):
    def valid_value(self, value: Any) -> bool:
        return bool(re.fullmatch("[0-9]{1,18}", value))


class VerdictForm(forms.Form):
    """A reviewer's verdict. The pressed button applies it to one row, the ticked rows or all."""

    action = forms.RegexField(
        r"^((approve|reject):all|(approve|reject|exclude|include):(ticked|[0-9]{1,18}))$"
    )
    ticked = _IdListField(coerce=int, required=False)
    reason = forms.CharField(
        label="Reason",
        max_length=1000,
        required=False,
        help_text="The person sees a reason for rejecting. One for leaving out is published "
        "with the gold.",
    )
    shown_at = forms.FloatField(min_value=0, max_value=10**11, widget=forms.HiddenInput)

    def clean_action(self) -> list[str]:
        return str(self.cleaned_data["action"]).split(":")

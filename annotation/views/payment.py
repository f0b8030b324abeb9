"""The page and the file by which people are paid."""

from decimal import Decimal

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from annotation.forms import RewardForm
from annotation.models import Campaign, State
from annotation.people.payment import owed_to_withdrawn, payment_rows, prolific_lists
from common.paging import rough_count
from common.web import download
from picturable.formats.csv_files import csv_lines


@requires(Role.ADMIN)
def payment_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign, form = Campaign.named(name), RewardForm(request.GET)
    reward = form.cleaned_data["reward"] if form.is_valid() else None
    context = {
        "campaign": campaign,
        "form": form,
        "has_reward": reward is not None,
        "studies": prolific_lists(campaign, reward or Decimal(0)),
        "withdrawn": owed_to_withdrawn(campaign),
        "unreviewed": rough_count(campaign.assignments.filter(state=State.SUBMITTED)),
    }
    return render(request, "annotation/payment.html", context)


@requires(Role.ADMIN)
def payment_file(request: SignedInRequest, name: str) -> StreamingHttpResponse:
    return download(csv_lines(payment_rows(Campaign.named(name))), f"{name}-people.csv")

"""The page and the file by which people are paid."""

from django.contrib import messages
from django.db.models import Count, Min, Sum
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from annotation.forms import RewardForm
from annotation.models import Campaign, State
from annotation.people import payment
from annotation.people.payment_file import payment_rows
from annotation.statistics.annotators import needing_a_look
from annotation.statistics.cache import figures_of
from common.lanes import Lane, lane
from common.paging import page_of, rough_count
from common.web import download, ids_in
from picturable.formats.csv_files import csv_lines


@requires(Role.ADMIN)
def payment_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    if request.method == "POST":
        _change(request, campaign)
        return redirect(request.get_full_path())
    form, rewards = RewardForm(request.GET), payment.recorded_rewards(campaign)
    if form.is_valid() and form.cleaned_data["reward"] is not None:
        first = campaign.participations.order_by("pk").values_list("study_id", flat=True).first()
        rewards[request.GET.get("study", first or "")] = form.cleaned_data["reward"]
    counted, dues = figures_of(campaign), payment.dues_of(campaign, rewards)
    doubtful = set(needing_a_look(campaign, counted.records))
    screened_at = counted.counted_at if counted.dashboard else campaign.created_at
    studies = payment.prolific_lists(dues, doubtful, screened_at)
    # Those whom the lists leave out come first, as they are easily forgotten.
    dues.sort(key=lambda due: due.visit is not None and not due.why_unlisted)
    records = campaign.payments.values("recorded_at").order_by("-recorded_at")
    context = {
        "campaign": campaign,
        "form": form,
        "counted": counted,
        "doubtful_count": len({due.annotator.pk for due in dues} & doubtful),
        "studies": studies,
        "page": page_of(request, dues, 100),
        "records": records.annotate(first=Min("pk"), people=Count("pk"), total=Sum("amount")),
        "unreviewed": rough_count(campaign.assignments.filter(state=State.SUBMITTED)),
    }
    return render(request, "annotation/payment.html", context)


def _change(request: SignedInRequest, campaign: Campaign) -> None:
    if "receipt" in request.POST:
        total = payment.record(campaign, request.POST["receipt"])
        messages.success(request, f"Recorded {total:,.2f} as paid.")
    for first in campaign.payments.filter(pk__in=ids_in(request.POST.getlist("undo"))):
        campaign.payments.filter(recorded_at=first.recorded_at).delete()
        messages.success(request, "That payment is no longer recorded, so it is owed again.")
    for action, is_listed in [("unlist", False), ("list", True)]:
        visits = campaign.participations.filter(pk__in=ids_in(request.POST.getlist(action)))
        visits.update(is_listed=is_listed)


@requires(Role.ADMIN)
@lane(Lane.FILES)
def payment_file(request: SignedInRequest, name: str) -> StreamingHttpResponse:
    return download(csv_lines(payment_rows(Campaign.named(name))), f"{name}-people.csv")

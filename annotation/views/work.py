"""The pages that annotators see."""

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from annotation.models import ANSWERED, Annotator, Assignment, Campaign, State
from annotation.people import admission
from annotation.views.judging import judging_page
from annotation.work import claims, completions
from picturable.errors import Forbidden

MAX_REJECTIONS_SHOWN = 20


@requires(Role.PARTICIPANT)
def my_work(request: SignedInRequest) -> HttpResponse:
    annotator = admission.annotator_of(request.user)
    assignments = Assignment.objects.filter(annotator=annotator)
    done = dict(
        assignments.filter(state__in=ANSWERED).values_list("campaign").annotate(Count("pk"))
    )
    rejected = assignments.filter(state=State.REJECTED).select_related(
        "campaign", "task__item__picture"
    )
    context = {
        "campaigns": [
            (campaign, done.get(campaign.pk, 0), claims.why_no_work(campaign, annotator))
            for campaign in admission.campaigns_for(request.user).filter(is_ready=True)
        ],
        "approval_rate": admission.records_of([annotator])[annotator.pk].rate,
        "rejected": rejected.order_by("-pk")[:MAX_REJECTIONS_SHOWN],
    }
    return render(request, "annotation/my_work.html", context)


@ensure_csrf_cookie
@requires(Role.PARTICIPANT)
def tagging_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    admission.check_member(campaign, request.user)
    annotator = admission.annotator_of(request.user)
    is_crowd = annotator.kind == Annotator.Kind.CROWD
    if campaign.is_judging:
        return judging_page(request, campaign, is_crowd=is_crowd)
    context = {
        "campaign": campaign,
        "is_new_here": not claims.answered_by(annotator, campaign),
        "is_crowd": is_crowd,
    }
    return render(request, "annotation/tag.html", context)


@requires(Role.PARTICIPANT)
def completion(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    admission.check_member(campaign, request.user)
    annotator = admission.annotator_of(request.user)
    if annotator.kind != Annotator.Kind.CROWD:
        raise Forbidden("Only those who came by the crowd link get a completion code.")
    if not completions.settle_current(campaign, annotator.pk):
        context = {
            "campaign": campaign,
            "no_work": claims.why_no_work(campaign, annotator),
            "why_barred": admission.why_barred(campaign, annotator),
        }
        return render(request, "annotation/not_complete.html", context, status=403)
    if campaign.completion_url:
        return redirect(campaign.completion_url)
    return render(request, "annotation/complete.html", {"campaign": campaign})

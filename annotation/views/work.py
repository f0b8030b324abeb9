"""The pages that annotators see."""

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from annotation.campaigns.kinds import Judging, Tagging
from annotation.models import ANSWERED, Annotator, Assignment, Campaign, Ending, State
from annotation.people import admission
from annotation.study import questionnaires, steps
from annotation.study.endings import way_out
from annotation.study.steps import Step
from annotation.views.judging import judging_page
from annotation.views.study import AFTER_A_FORM, campaign_and_annotator
from annotation.work import claims, completions
from annotation.work.claims import NoWork
from common.lanes import Lane, lane
from picturable.errors import Forbidden

MAX_REJECTIONS_SHOWN = 20


@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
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
            (
                campaign,
                done.get(campaign.pk, 0),
                claims.why_no_work(campaign, annotator),
                steps.due(campaign, annotator.pk),
                campaign.pk in done and questionnaires.is_due_after(campaign, annotator.pk),
            )
            for campaign in admission.campaigns_for(request.user).filter(is_ready=True)
        ],
        "declined": [one.campaign_id for one in annotator.enrolments.filter(has_declined=True)],
        "approval_rate": admission.records_of([annotator])[annotator.pk].rate,
        "rejected": rejected.order_by("-pk")[:MAX_REJECTIONS_SHOWN],
    }
    return render(request, "annotation/my_work.html", context)


@never_cache
@ensure_csrf_cookie
@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
def tagging_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign, annotator = campaign_and_annotator(request, name)
    step = steps.due(campaign, annotator.pk)
    if step and request.method != "POST":
        # Nobody should go through the steps only to learn that there is no picture for them.
        no_work = claims.why_no_work(campaign, annotator) if step is not Step.ENDED else None
        is_late = no_work is NoWork.HELD_BY_OTHERS and not claims.answered_by(annotator, campaign)
        if annotator.is_crowd and (is_late or no_work in (NoWork.FINISHED, NoWork.CAPPED)):
            return redirect("completion", name)
        if no_work in (NoWork.FINISHED, NoWork.CAPPED):
            return redirect("my-work")
        return redirect(step, name)
    return WORK_PAGES[campaign.kind_name](request, campaign, annotator)


def _picking_page(
    request: SignedInRequest, campaign: Campaign, annotator: Annotator
) -> HttpResponse:
    done = claims.answered_by(annotator, campaign)
    context = {
        "campaign": campaign,
        "is_new_here": not done and not campaign.practices.in_use().exists(),
        "is_crowd": annotator.is_crowd,
        "asks_after": questionnaires.is_due_after(campaign, annotator.pk),
    }
    return render(request, "annotation/tag.html", context)


WORK_PAGES = {Tagging.name: _picking_page, Judging.name: judging_page}


@requires(Role.PARTICIPANT)
@lane(Lane.ANNOTATORS)
def completion(request: SignedInRequest, name: str) -> HttpResponse:
    campaign, annotator = campaign_and_annotator(request, name)
    if not annotator.is_crowd:
        raise Forbidden(_("Only those who came by the crowd link get a completion code."))
    if not completions.settle_current(campaign, annotator.pk):
        if steps.enrolment_of(campaign, annotator.pk).ending:
            return redirect(Step.ENDED, name)
        no_work = claims.why_no_work(campaign, annotator)
        if no_work in (NoWork.FINISHED, NoWork.HELD_BY_OTHERS):
            completions.send_away(campaign, annotator.pk)
        context = {
            "campaign": campaign,
            "no_work": no_work,
            "why_barred": admission.why_barred(campaign, annotator),
            "has_worked": bool(claims.answered_by(annotator, campaign)),
            "way_out": way_out(
                campaign, Ending.STOPPED if no_work == NoWork.BARRED else Ending.FULL
            ),
        }
        return render(request, "annotation/not_complete.html", context, status=403)
    if claims.answered_by(annotator, campaign) and questionnaires.is_due_after(
        campaign, annotator.pk
    ):
        return redirect("questions-after", name)
    if campaign.completion_url and AFTER_A_FORM not in request.GET:
        return redirect(campaign.completion_url)
    response = render(request, "annotation/complete.html", {"campaign": campaign})
    if campaign.completion_url:
        response["Refresh"] = f"0; url={iri_to_uri(campaign.completion_url)}"
    return response

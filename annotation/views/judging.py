"""The page on which people mark the pooled tags of several runs right or wrong."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import SignedInRequest
from annotation.campaigns.pools import shuffled
from annotation.models import Annotator, Campaign
from annotation.study import questionnaires, steps
from annotation.views.study import to_completion
from annotation.work import answers, claims
from annotation.work.claims import NoWork
from common.web import ids_in
from corpus.models import Picture
from picturable.errors import Forbidden, Refusal
from picturable.formats.tag_files.answer import Pick


def judging_page(
    request: SignedInRequest, campaign: Campaign, annotator: Annotator
) -> HttpResponse:
    if request.method == "POST":
        try:
            _save(request)
        except Refusal as refusal:
            messages.warning(request, str(refusal))
        return redirect("tag", campaign.name)
    try:
        claimed = claims.claim(campaign, request.user)
    except Forbidden:
        # The claim itself may have stopped the person, by the rule on failed checks.
        if step := steps.due(campaign, annotator.pk):
            return redirect(step, campaign.name)
        raise
    context = {"campaign": campaign, "is_crowd": annotator.is_crowd}
    if isinstance(claimed, NoWork):
        if claimed in (NoWork.CAPPED, NoWork.FINISHED):
            if annotator.is_crowd:
                return to_completion(campaign)
            if questionnaires.is_due_after(campaign, annotator.pk):
                return redirect("questions-after", campaign.name)
        return render(request, "annotation/judge.html", context | {"no_work": claimed})
    work = answers.own_assignment(request.user, claimed.assignment_id)
    shown = {
        "claim": claimed,
        "work": work,
        "picture": Picture(digest=work.picture),
        "pool": shuffled(work.pool, claimed.assignment_id),
    }
    return render(request, "annotation/judge.html", context | shown)


def _save(request: SignedInRequest) -> None:
    [assignment] = ids_in([request.POST.get("assignment", "")]) or [0]
    if "skip" in request.POST:
        answers.skip(request.user, assignment, "I cannot judge this picture.", flag=False)
        return
    pool = shuffled(answers.own_assignment(request.user, assignment).pool, assignment)
    picks = [Pick(tag, mark=request.POST.get(f"mark-{n}", "")) for n, tag in enumerate(pool)]
    times = ids_in([request.POST.get("milliseconds", "")])
    answers.submit(request.user, assignment, picks, seconds=times[0] / 1000 if times else None)

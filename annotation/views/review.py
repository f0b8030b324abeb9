"""The pages for reviewing work, and for practice, checks and flags."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from annotation.forms import CheckForm, PracticeForm
from annotation.models import Campaign, State
from annotation.review import exclusions, jobs, verdicts
from annotation.review.forms import ReviewFilter, VerdictForm
from annotation.statistics.annotators import annotator_rows
from annotation.statistics.answers import load_answers
from annotation.study import practice
from annotation.work import curation
from common.forms import post_data, refusals_shown_on
from common.paging import open_ended_page_of, page_of, rough_count
from common.web import ids_in
from jobs.models import Job


@requires(Role.ADMIN)
def review_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    review_filter = ReviewFilter(campaign, request.GET)
    work = review_filter.work()
    now = timezone.now().timestamp()
    form = VerdictForm(post_data(request), initial={"shown_at": now})
    if form.is_valid():
        with refusals_shown_on(form, "reason"):
            job = _apply_verdict(form, review_filter, request)
            return redirect(job.waiting_url if job else request.get_full_path())

    shown = work.select_related("annotator__user", "task__item__picture").prefetch_related("tags")
    page = open_ended_page_of(request, shown, 40)
    author = review_filter.cleaned_data.get("annotator")
    task_ids = {assignment.task_id for assignment in page}
    figures = {answer.pk: answer for answer in load_answers(campaign, task_ids)}
    context = {
        "campaign": campaign,
        "filter": review_filter,
        "form": form,
        "page": page,
        "count_for_all": rough_count(review_filter.work_for_all(now)),
        "rows": [
            (
                assignment,
                figures[assignment.pk],
                review_filter.doubtful.get(assignment.annotator_id),
            )
            for assignment in page
        ],
        "person": annotator_rows(campaign, [author], review_filter.figures.records)[0]
        if author
        else None,
        "ticked": form.cleaned_data.get("ticked", []) if form.is_bound else [],
    }
    return render(request, "annotation/review.html", context)


def _apply_verdict(
    form: VerdictForm, review_filter: ReviewFilter, request: SignedInRequest
) -> Job | None:
    """Returns the job that gives the verdict, if it is for all that the filter finds."""
    (verdict, scope), reason = form.cleaned_data["action"], form.cleaned_data["reason"]
    if scope == "all":
        shown_at = form.cleaned_data["shown_at"]
        return jobs.start_review(review_filter, shown_at, verdict, reason, owner=request.user)
    campaign = review_filter.campaign
    jobs.refuse_during_job(campaign)
    chosen = form.cleaned_data["ticked"] if scope == "ticked" else [scope]
    ids = list(review_filter.work().filter(pk__in=chosen).values_list("pk", flat=True))
    if verdict == "include":
        messages.success(request, str(exclusions.include_answers(ids)))
        return None
    if verdict == "exclude":
        changed = exclusions.exclude_answers(ids, reason)
    else:
        changed = verdicts.give(verdict, ids, reason, request.user)
    judged = campaign.assignments.filter(pk__in=ids)
    outcome, warning = jobs.outcome_of(campaign, verdict, changed, judged)
    if not chosen:
        warning = f"Nothing was {jobs.PARTICIPLES[verdict]}, because no answer was ticked."
    messages.success(request, outcome)
    messages.warning(request, warning)
    return None


@requires(Role.ADMIN)
def items_page(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    form = CheckForm(post_data(request), initial=request.GET.dict())
    if form.is_valid():
        with refusals_shown_on(form):
            curation.add_check(campaign, form.cleaned_data["item"], form.cleaned_data["known_tags"])
            return redirect("campaign-items", name)
    tasks = campaign.tasks.select_related("item__picture")
    skipped_or_flagged = campaign.assignments.filter(
        Q(state=State.FLAGGED) | Q(state=State.SKIPPED, task__is_withdrawn=False)
    ).select_related("annotator__user", "task__item__picture")
    context = {
        "campaign": campaign,
        "form": form,
        "checks": tasks.checks(),
        "withdrawn": tasks.filter(is_withdrawn=True, practice=None),
        "page": page_of(request, skipped_or_flagged.order_by("state", "task__position", "pk"), 30),
    }
    return render(request, "annotation/items.html", context)


@require_POST
@requires(Role.ADMIN)
def change_task(request: SignedInRequest, name: str, pk: int) -> HttpResponse:
    task = get_object_or_404(Campaign.named(name).tasks, pk=pk)
    if "uncheck" in request.POST:
        curation.set_check(task, [])
    else:
        curation.set_withdrawn(task, "withdraw" in request.POST)
    return redirect("campaign-items", name)


@requires(Role.ADMIN)
def practice_pictures(request: SignedInRequest, name: str) -> HttpResponse:
    campaign = Campaign.named(name)
    if "remove" in request.POST:
        for picture in campaign.practices.filter(pk__in=ids_in([request.POST["remove"]])):
            practice.remove(picture)
            messages.success(request, "It stays withdrawn, as people may know its answers.")
        return redirect("practice-pictures", name)
    form = PracticeForm(post_data(request))
    if form.is_valid():
        with refusals_shown_on(form):
            practice.add(campaign, *form.cleaned_data.values())
            return redirect("practice-pictures", name)
    pictures = campaign.practices.select_related("task__item__picture").annotate(
        tried=Count("answers"), passed=Count("answers", filter=Q(answers__has_passed=True))
    )
    context = {"campaign": campaign, "form": form, "pictures": pictures.order_by("pk")}
    return render(request, "annotation/practice_pictures.html", context)

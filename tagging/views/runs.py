"""Starting runs, and reading and exporting their answers."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.paginator import Page
from django.db.models import Case, QuerySet, Value, When
from django.db.models.functions import StrIndex
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.paging import page_of
from common.web import attachment, download
from corpus.golds import secrecy
from corpus.models import Dataset, Gold
from picturable.errors import Forbidden
from picturable.formats.jsonl import json_lines
from picturable.text.keys import Key
from tagging.models import Run, joined_keys
from tagging.predict import pictures as illustration
from tagging.runs import hidden_test
from tagging.runs.exports import exported_csv, exported_outputs, exported_sidecars
from tagging.runs.forms import ApplyForm, RunForm
from tagging.runs.jobs import start_run, start_runs
from tagging.runs.plan import plan_application, plan_experiment
from tagging.runs.trained_models import model_of

ANSWERS_PER_PAGE = 24


@requires(Role.RESEARCHER)
def run_list(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    form = RunForm(dataset, post_data(request), initial={"gold": request.GET.get("gold")})
    if form.is_valid():
        with refusals_shown_on(form):
            runs = form.runs()
            start_runs(runs, replace=form.cleaned_data["run_replace"], owner=request.user)
            gold = form.cleaned_data["gold"]
            if gold and "compare" in request.POST:
                return redirect(
                    reverse("leaderboard", args=[name], query={"gold": gold, "wait": 1})
                )
            labels = dict.fromkeys(run.label for run in runs)
            messages.success(request, f"Started {', '.join(labels)}.")
            # The address keeps the gold, or the form would silently go back to the default gold
            # for the next runs.
            return redirect(reverse("runs", args=[name], query={"gold": gold} if gold else None))
    page = page_of(request, dataset.runs.select_related("job", "gold"), 20)
    context = {
        "dataset": dataset,
        "form": form,
        "page": page,
        "left_today": hidden_test.left_today(dataset, request.user),
        "is_live": any(run.job and run.job.is_active for run in page),
    }
    return render(request, "tagging/runs.html", context)


@require_POST
@requires(Role.RESEARCHER)
def start_experiment(request: SignedInRequest, pk: int) -> HttpResponse:
    gold = get_object_or_404(Gold, pk=pk)
    start_runs(plan_experiment(gold), owner=request.user)
    return redirect(reverse("runs", args=[gold.dataset], query={"gold": str(gold), "split": "all"}))


@requires(Role.RESEARCHER)
def run_answers(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    answers: QuerySet[Any] = run.answers.select_related("item__picture")
    answers = run.dataset.in_order(answers)
    if (tag := request.GET.get("tag", "").strip()) and not run.illustrates:
        page = _page_with_tag(request, run, answers, tag)
    else:
        total = run.dataset.count(answers) if run.finished_at else None
        page = page_of(request, answers, ANSWERS_PER_PAGE, total)
    context = {"dataset": run.dataset, "run": run, "page": page}
    if run.illustrates:
        context["choices"] = illustration.first_choices(list(page))
    return render(request, "tagging/answers.html", context)


@requires(Role.RESEARCHER)
@lane(Lane.FILES)
def export_run(
    request: SignedInRequest, pk: int, extension: str = "jsonl"
) -> StreamingHttpResponse:
    run = get_object_or_404(Run.objects.finished(), pk=pk)
    name = f"{run.dataset}-{run.label}.{extension}"
    if extension == "zip":
        if secrecy.applies(run.dataset, request.user):
            raise Forbidden("The test gold is hidden, and the original files may spell it out.")
        return attachment(exported_sidecars(run), name, "application/zip")
    return download(
        exported_csv(run) if extension == "csv" else json_lines(exported_outputs(run)), name
    )


@require_POST
@requires(Role.RESEARCHER)
def apply_run(request: SignedInRequest, pk: int) -> HttpResponse:
    source = get_object_or_404(Run.objects.finished(), pk=pk)
    form = ApplyForm(source, request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            given = form.cleaned_data
            run = plan_application(model_of(source), given["dataset"], {}, given["name"])
            start_run(run, replace=given["replace"], owner=request.user)
            return redirect("run-answers", run.pk)
    context = {"dataset": source.dataset, "run": source, "form": form, "action": "Apply"}
    return render(request, "tagging/run_form.html", context)


def _page_with_tag(
    request: SignedInRequest, run: Run, answers: QuerySet[Any], tag: str
) -> Page[Any]:
    """The items that have the tag earliest come first. A finished run is searched only once."""
    found = answers.alias(place=_place_of(tag, run.dataset.languages)).filter(place__gt=0)
    ids = found.order_by("place", "item__position").values_list("pk", flat=True)
    listed = run.dataset.listed(ids) if run.finished_at else list(ids)
    page: Page[Any] = page_of(request, listed, ANSWERS_PER_PAGE)
    by_id = answers.in_bulk(page.object_list)
    page.object_list = [by_id[pk] for pk in page.object_list if pk in by_id]
    return page


def _place_of(tag: str, languages: Iterable[str]) -> Case:
    """Finds a tag in an output's keys, by the key that it has in the item's language."""
    places = {code: StrIndex("keys", Value(joined_keys([tag], Key(code)))) for code in languages}
    return Case(
        *(When(item__language=code, then=place) for code, place in places.items()), default=0
    )

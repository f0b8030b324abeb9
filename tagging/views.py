from base64 import b64encode
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Value
from django.db.models.functions import StrIndex
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.forms import posted, refusals_shown_on
from common.web import attachment, download, page_of
from corpus.golds import secrecy
from corpus.models import Dataset, Gold
from picturable.errors import Forbidden
from picturable.formats.jsonl import json_lines
from picturable.images import decoding
from picturable.systems.ranker.tagger import Ranker
from picturable.tagger import UNTRAINED_NOTE
from tagging import illustrating, topics, trying
from tagging.exports import exported_csv, exported_outputs, exported_sidecars
from tagging.forms import IllustrateForm, RunForm, TryForm
from tagging.models import Run, Topic, joined_keys
from tagging.pipelines import planned_application, planned_experiment, start_run
from tagging.predict.highlights import marked


@requires(Role.RESEARCHER)
def run_list(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    form = RunForm(dataset, posted(request), initial={"gold": request.GET.get("gold")})
    if form.is_valid():
        with refusals_shown_on(form):
            runs = form.runs()
            for run in runs:
                start_run(run, owner=request.user)
            messages.success(request, f"Started {', '.join(run.system for run in runs)}.")
            # The form would otherwise go back to the newest gold, unnoticed, for the next runs.
            gold = form.cleaned_data["gold"]
            return redirect(reverse("runs", args=[name], query={"gold": gold} if gold else None))
    page = page_of(request, dataset.runs.select_related("job", "gold"), 20)
    context = {
        "dataset": dataset,
        "form": form,
        "page": page,
        "is_live": any(run.job and run.job.is_active for run in page),
    }
    return render(request, "tagging/runs.html", context)


@require_POST
@requires(Role.RESEARCHER)
def start_experiment(request: SignedInRequest, pk: int) -> HttpResponse:
    gold = get_object_or_404(Gold, pk=pk)
    for run in planned_experiment(gold):
        start_run(run, owner=request.user)
    return redirect(reverse("runs", args=[gold.dataset], query={"gold": str(gold), "split": "all"}))


@requires(Role.RESEARCHER)
def run_answers(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    answers = run.answers.select_related("item__picture").order_by("item__position")
    answers = answers.filter(item__is_excluded=False)
    if (tag := request.GET.get("tag", "").strip()) and not run.illustrates:
        # Those that have it earliest in their lists come first.
        place = StrIndex("keys", Value(joined_keys([tag])))
        answers = answers.alias(place=place).filter(place__gt=0).order_by("place", "item__position")
    page: Page[Any] = page_of(request, answers, 24)
    context = {"dataset": run.dataset, "run": run, "page": page}
    if run.illustrates:
        context["choices"] = illustrating.first_choices(list(page))
    return render(request, "tagging/answers.html", context)


@requires(Role.RESEARCHER)
def export_run(
    request: SignedInRequest, pk: int, extension: str = "jsonl"
) -> StreamingHttpResponse:
    run = get_object_or_404(Run.objects.finished(), pk=pk)
    name = f"{run.dataset}-{run.system}.{extension}"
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
    run = planned_application(source, Dataset.named(request.POST.get("dataset", "")), {})
    start_run(run, owner=request.user)
    return redirect("run-answers", run.pk)


@requires(Role.RESEARCHER)
def try_it(request: SignedInRequest) -> HttpResponse:
    runs = trying.ready()
    form = TryForm(list(runs), posted(request), request.FILES or None)
    context: dict[str, Any] = {"form": form, "note": "" if Ranker.name in runs else UNTRAINED_NOTE}
    context["kept"] = request.POST.get("kept", "")
    if form.is_valid():
        with refusals_shown_on(form):
            document, picture = form.document()
            found = [trying.tag(document, name) for name in form.cleaned_data["systems"]]
            context |= {
                "kept": b64encode(decoding.thumbnail_of(picture)).decode(),
                "document": document,
                "results": [
                    (each, runs[each.system], marked(each.tags, document.text)) for each in found
                ],
            }
    return render(request, "tagging/try.html", context)


@requires(Role.RESEARCHER)
def topic_list(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    found = topics.largest_first(run, request.GET.get("q", ""))
    page = Paginator(found, 24).get_page(request.GET.get("page"))
    context = {"dataset": run.dataset, "run": run, "page": page}
    return render(request, "tagging/topics.html", context | {"cards": topics.with_pictures(page)})


@requires(Role.RESEARCHER)
def topic_detail(request: SignedInRequest, pk: int, number: int) -> HttpResponse:
    topic = get_object_or_404(Topic, run=pk, number=number)
    shares = topic.shares.select_related("item__picture").order_by("-share", "item_id")
    context = {
        "dataset": topic.run.dataset,
        "run": topic.run,
        "topic": topic,
        "words": [(spelling, 100 * probability) for spelling, probability in topic.words],
        "page": page_of(request, shares, 24),
    }
    return render(request, "tagging/topic.html", context)


@requires(Role.RESEARCHER)
def illustrate(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    form = IllustrateForm(list(illustrating.ready(dataset)), posted(request))
    context: dict[str, Any] = {"dataset": dataset, "form": form}
    if form.is_valid():
        with refusals_shown_on(form):
            context["matches"] = matches = illustrating.illustrate(dataset, **form.cleaned_data)
            for match in matches:
                secrecy.mask(match.item, request.user)
    return render(request, "tagging/illustrate.html", context)

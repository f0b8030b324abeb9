"""The pages that predict on request: "Try it" and "Illustrate"."""

from base64 import b64encode
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.forms import post_data, refusals_shown_on
from common.web import ids_in
from corpus.golds import secrecy
from corpus.models import Dataset
from knowledge.stored import tag_filter_of
from picturable.images import decoding
from tagging.predict import picture_searches
from tagging.predict import pictures as illustration
from tagging.predict import tags as predict
from tagging.predict.forms import IllustrateForm, TryForm
from tagging.predict.highlights import marked


@requires(Role.RESEARCHER)
def try_it(request: SignedInRequest) -> HttpResponse:
    runs = predict.ready()
    form = TryForm(list(runs), post_data(request), request.FILES or None)
    context: dict[str, Any] = {"form": form, "kept": request.POST.get("kept", "")}
    if form.is_valid():
        with refusals_shown_on(form):
            document, picture = form.document()
            chosen = form.cleaned_data
            tag_filter = tag_filter_of(chosen["vocabulary"], is_strict=chosen["is_strict"])
            predictions = [
                predict.Predictor(name, tag_filter=tag_filter).tag(document)
                for name in chosen["systems"]
            ]
            by_run = {(run.system, run.pk): (tagged, run) for tagged, run in predictions}
            context |= {
                "form": TryForm(list(runs), form.used_fields()),
                "notes": dict.fromkeys(tagged.note for tagged, _ in predictions if tagged.note),
                "kept": b64encode(decoding.thumbnail_of(picture)).decode(),
                "document": document,
                "results": [
                    (tagged, run, marked(tagged.tags, document.text))
                    for tagged, run in by_run.values()
                ],
            }
    return render(request, "tagging/try.html", context)


@requires(Role.RESEARCHER)
def illustrate(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    searches = dataset.jobs.filter(kind=picture_searches.SEARCH.name, owner=request.user)
    job = searches.filter(pk__in=ids_in(request.GET.getlist("search"))).first()
    systems, asked = list(illustration.ready(dataset)), job.arguments if job else None
    form = IllustrateForm(systems, post_data(request), initial=asked)
    found = picture_searches.found_by(job) if job else None
    if form.is_valid():
        if picture_searches.is_large(dataset):
            job = picture_searches.start_search(dataset, **form.cleaned_data, owner=request.user)
            return redirect(job.result_url)
        with refusals_shown_on(form):
            found = [item for item, _ in illustration.illustrate(dataset, **form.cleaned_data)]
    context: dict[str, Any] = {"dataset": dataset, "form": form, "job": job, "matches": None}
    if found is not None:
        context["matches"] = [(item, secrecy.mask(item, request.user)) for item in found]
    return render(request, "tagging/illustrate.html", context)

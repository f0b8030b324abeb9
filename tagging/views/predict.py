"""The pages that predict on request: "Try it" and "Illustrate"."""

from base64 import b64encode
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.web import ids_in
from corpus.golds import secrecy
from corpus.models import Dataset
from knowledge.stored import tag_filter_of
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES
from picturable.images import decoding
from picturable.images.siglip import towers
from picturable.systems.tagging import Tagged
from tagging.models import Run
from tagging.predict import picture_searches
from tagging.predict import pictures as illustration
from tagging.predict import tags as predict
from tagging.predict.example import example_for, tour_stops
from tagging.predict.forms import IllustrateForm, TryForm
from tagging.predict.highlights import marked
from tagging.predict.inputs import Given


@requires(Role.RESEARCHER)
@lane(post=Lane.MODELS, file_bytes=MAX_PICTURE_BYTES)
def try_it(request: SignedInRequest) -> HttpResponse:
    """The front page. Until something is tagged, it shows a picture that has its tags already."""
    form = TryForm(post_data(request), request.FILES or None)
    context: dict[str, Any] = {"form": form} | tour_stops()
    if form.is_bound:
        is_valid = form.is_valid()
        # The last picture stays, should the new one be unreadable.
        own = Given(b"", request.POST.get("own_text", ""), request.POST.get("own_title", ""))
        context |= {"given": own, "kept": request.POST.get("kept", "")}
        with refusals_shown_on(form):
            given = form.picture()
            context |= {"given": given, "kept": _small_copy_of(given)}
            if is_valid:
                context |= _results(form, form.with_typed_text(given))
        context["awaits_model"] = towers.is_downloading()
    elif row := example_for(request.user, next(iter(ids_in(request.GET.getlist("after"))), None)):
        tags = row.explained_tags
        context |= {"example": row, "tags": tags, "pieces": marked(tags, row.item.analysis.text)}
    return render(request, "tagging/try.html", context)


def _small_copy_of(given: Given) -> str:
    return b64encode(decoding.render(given.picture).display).decode()


def _results(form: TryForm, given: Given) -> dict[str, Any]:
    chosen = form.cleaned_data
    document = given.document(chosen["language"])
    tag_filter = tag_filter_of(chosen["vocabulary"], is_strict=chosen["is_strict"])
    results: dict[tuple[str, Run | None], Tagged] = {}
    notes = []
    for name in chosen["systems"]:
        tagged = predict.tagger_for(name, tag_filter=tag_filter).tag(document)
        model = form.models.get(name)
        # Another system may have stood in for the model.
        run = model.run if model and model.run.system == tagged.system else None
        results.setdefault((tagged.system, run), tagged)
        notes.append(tagged.note)
    return {
        "form": TryForm(form.used_fields()),
        "notes": dict.fromkeys(filter(None, notes)),
        "document": document,
        "results": [
            (tagged, run, marked(tagged.tags, document.text))
            for (_, run), tagged in results.items()
        ],
    }


@requires(Role.RESEARCHER)
def illustrate(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    searches = dataset.jobs.filter(kind=picture_searches.SEARCH.name, owner=request.user)
    job = searches.filter(pk__in=ids_in(request.GET.getlist("search"))).first()
    systems, asked = illustration.ready(dataset), job.arguments if job else None
    form = IllustrateForm(systems, post_data(request), initial=asked)
    found = picture_searches.found_by(job) if job else None
    if form.is_valid():
        job = picture_searches.start_search(dataset, **form.cleaned_data, owner=request.user)
        return redirect(job.result_url)
    context: dict[str, Any] = {"dataset": dataset, "form": form, "job": job, "matches": None}
    if found is not None:
        context["matches"] = [(item, secrecy.mask(item, request.user)) for item in found]
    return render(request, "tagging/illustrate.html", context)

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
from picturable.systems.tagging import Tagged
from tagging.models import Run
from tagging.predict import picture_searches
from tagging.predict import pictures as illustration
from tagging.predict import tags as predict
from tagging.predict.forms import IllustrateForm, TryForm
from tagging.predict.highlights import marked


@requires(Role.RESEARCHER)
@lane(post=Lane.MODELS, file_bytes=MAX_PICTURE_BYTES)
def try_it(request: SignedInRequest) -> HttpResponse:
    form = TryForm(post_data(request), request.FILES or None)
    context: dict[str, Any] = {"form": form, "kept": request.POST.get("kept", ""), "notes": {}}
    if form.is_valid():
        with refusals_shown_on(form):
            document, picture = form.document()
            chosen = form.cleaned_data
            tag_filter = tag_filter_of(chosen["vocabulary"], is_strict=chosen["is_strict"])
            results: dict[tuple[str, Run | None], Tagged] = {}
            for name in chosen["systems"]:
                tagged = predict.tagger_for(name, tag_filter=tag_filter).tag(document)
                model = form.models.get(name)
                # Another system may have stood in for the model.
                run = model.run if model and model.run.system == tagged.system else None
                results.setdefault((tagged.system, run), tagged)
                context["notes"] |= dict.fromkeys(filter(None, [tagged.note]))
            context |= {
                "form": TryForm(form.used_fields()),
                "kept": b64encode(decoding.thumbnail_of(picture)).decode(),
                "document": document,
                "results": [
                    (tagged, run, marked(tagged.tags, document.text))
                    for (_, run), tagged in results.items()
                ],
            }
    return render(request, "tagging/try.html", context)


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

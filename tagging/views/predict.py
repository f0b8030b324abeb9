"""The pages that predict on request: "Try it" and "Illustrate"."""

from base64 import b64encode
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.forms import post_data, refusals_shown_on
from corpus.golds import secrecy
from corpus.models import Dataset
from picturable.images import decoding
from picturable.systems.ranker.tagger import Ranker
from picturable.tagger import UNTRAINED_NOTE
from tagging.forms import IllustrateForm, TryForm
from tagging.predict import pictures as illustration
from tagging.predict import tags as predict
from tagging.predict.highlights import marked


@requires(Role.RESEARCHER)
def try_it(request: SignedInRequest) -> HttpResponse:
    runs = predict.ready()
    form = TryForm(list(runs), post_data(request), request.FILES or None)
    context: dict[str, Any] = {"form": form, "note": "" if Ranker.name in runs else UNTRAINED_NOTE}
    context["kept"] = request.POST.get("kept", "")
    if form.is_valid():
        with refusals_shown_on(form):
            document, picture = form.document()
            predictions = [predict.tag(document, name) for name in form.cleaned_data["systems"]]
            context |= {
                "kept": b64encode(decoding.thumbnail_of(picture)).decode(),
                "document": document,
                "results": [
                    (tagged, runs[tagged.system], marked(tagged.tags, document.text))
                    for tagged in predictions
                ],
            }
    return render(request, "tagging/try.html", context)


@requires(Role.RESEARCHER)
def illustrate(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    form = IllustrateForm(list(illustration.ready(dataset)), post_data(request))
    context: dict[str, Any] = {"dataset": dataset, "form": form}
    if form.is_valid():
        with refusals_shown_on(form):
            context["matches"] = matches = illustration.illustrate(dataset, **form.cleaned_data)
            for match in matches:
                secrecy.mask(match.item, request.user)
    return render(request, "tagging/illustrate.html", context)

"""Tagging one picture on request, with this installation's trained systems."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from corpus.crawling.web import Web
from corpus.models import Dataset
from knowledge.models import Knowledge
from knowledge.stored import phrase_finder
from picturable import names
from picturable.errors import Refusal
from picturable.formats.datasets.entries import Options, PageLink
from picturable.formats.pages.items import item_of_page
from picturable.images import decoding
from picturable.systems.base import PHRASES, Document, System
from picturable.systems.baselines.tf import TermFrequency
from picturable.systems.catalogue import catalogue
from picturable.systems.documents import document_of
from picturable.systems.ranker.tagger import Ranker
from picturable.tagger import DEFAULT_TAG_COUNT, UNTRAINED_NOTE, Tagged
from picturable.text.profiles import Profile
from tagging.models import Run, Task
from tagging.runs.plan import knowledge_of
from tagging.runs.tasks import TAGGING
from tagging.runs.training import Trainer


def ready(dataset: Dataset | None = None) -> dict[str, Run]:
    """Returns the taggers that can answer now, best first, each with a run.

    A tagger that learns has its newest run. Any other tagger has an unsaved run.
    """
    runs = Run.objects.finished().filter(task=Task.TAGGING, training__in=Run.LEARNT_HERE)
    runs = runs.filter(dataset=dataset) if dataset else runs
    found = {run.system: run for run in runs.select_related("dataset").order_by("pk")}
    setup, sources = knowledge_of(Profile.CONTENT_WORDS, {})
    for name, system_class in TAGGING.systems().items():
        system = system_class(setup)
        if not system.learns:
            used = {kind: sources[kind] for kind in system.uses}
            found[name] = Run(system=name, parameters={}, profile=setup.profile, knowledge=used)
    order = dict.fromkeys([Ranker.name, TermFrequency.name, *catalogue()])
    return {
        name: found[name]
        for name in order
        if name in found and not catalogue()[name].missing_extra()
    }


def of_page(address: str) -> tuple[Document, bytes]:
    record, picture = item_of_page(PageLink(address, address, "page"), Web(), Options())
    document = document_of(decoding.decode(picture), record.text, record.title, record.image_offset)
    return document, picture


def tag(
    document: Document,
    system: str | None = None,
    dataset: Dataset | None = None,
    settings: dict[str, Any] | None = None,
) -> Tagged:
    runs = ready(dataset)
    name = system or next(iter(runs))
    if name not in runs:
        if system_class := TAGGING.systems().get(name):
            raise Refusal(
                f"{name} {system_class.missing_extra() or 'must first be run on a dataset'}."
            )
        raise names.not_found("tagger", name, runs)
    run = runs[name]
    if source_id := run.knowledge.get(PHRASES, {}).get("id"):
        find = phrase_finder(Knowledge.objects.filter(pk=source_id).first())
        document = replace(document, phrases=find(document.text))
    chosen = tuple(sorted(({"k": DEFAULT_TAG_COUNT} | (settings or {})).items()))
    sources = tuple((kind, source["id"]) for kind, source in run.knowledge.items())
    tagger = _cached_tagger(run.pk, name, sources, chosen)
    note = UNTRAINED_NOTE if system is None and name != Ranker.name else ""
    return Tagged(name, tagger.explain(document), note)


@lru_cache(maxsize=8)
def _cached_tagger(
    run_id: int | None,
    name: str,
    sources: tuple[tuple[str, int | None], ...],
    settings: tuple[tuple[str, Any], ...],
) -> System[Any]:
    """Loads a tagger. Loading a model takes seconds, so each process caches the last few."""
    knowledge = {kind: {"id": number} for kind, number in sources}
    untrained = Run(system=name, parameters={}, profile=Profile.CONTENT_WORDS, knowledge=knowledge)
    run = Run.objects.get(pk=run_id) if run_id else untrained
    run.parameters |= dict(settings)
    system = Trainer(run, may_train=False).first_system()
    assert isinstance(system, System)
    return system

"""Tagging one picture on request, with this installation's trained systems."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from corpus.crawling.web import Web
from corpus.models import Dataset
from knowledge.stored import phrase_finder
from picturable import names
from picturable.errors import NoModel, Refusal
from picturable.formats.datasets.entries import Options, PageLink
from picturable.formats.pages.items import items_of_page
from picturable.images import decoding
from picturable.systems.auto.tagger import Auto
from picturable.systems.auto.vision import AutoVision
from picturable.systems.base import PHRASES, Document, Setup, System, Tag
from picturable.systems.catalogue import catalogue
from picturable.systems.documents import document_of, for_key_1
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.tag_filter import NO_FILTER, TagFilter
from picturable.tagger import DEFAULT_TAG_COUNT, STAND_IN_NOTE, Tagged
from picturable.text import keys
from picturable.text.languages import ENGLISH, name_of, note_on_missing_models
from tagging.models import Run, Task
from tagging.runs.plan import knowledge_of
from tagging.runs.tasks import TAGGING
from tagging.runs.training import Trainer

DEFAULT_SYSTEMS = "the chosen run, ranker once it has been run, auto-vision if installed, or auto"


class Prediction(NamedTuple):
    tagged: Tagged
    run: Run


def ready(dataset: Dataset | None = None, language: str = ENGLISH) -> dict[str, list[Run]]:
    """Returns the taggers that have been run or need no run, best first.

    A tagger that learns has its chosen run, and then its runs without a name, newest first. Any
    other tagger has one unsaved run, with the knowledge of `language`. Named runs come last, under
    their names.
    """
    runs = Run.objects.finished().filter(task=Task.TAGGING, training__in=Run.LEARNT_HERE)
    runs = runs.filter(dataset=dataset) if dataset else runs
    found = defaultdict(list)
    for run in runs.select_related("dataset").order_by("-is_chosen", "-pk"):
        if run.system in catalogue() and not catalogue()[run.system].missing_extra():
            for name in {run.label, run.system} if run.is_chosen else [run.label]:
                found[name].append(run)
    chosen = [name for name in found if found[name][0].is_chosen and name in catalogue()]
    knowledge, sources = knowledge_of({}, language)
    for name, system_class in TAGGING.systems().items():
        system = system_class(Setup(system_class.default_profile, knowledge))
        if not system.learns and not system.missing_extra():
            used = {kind: sources[kind] for kind in system.uses}
            found[name] = [Run(system=name, parameters={}, profile=system.profile, knowledge=used)]
    order = [*chosen, Ranker.name, AutoVision.name, Auto.name, *catalogue(), *sorted(found)]
    return {name: found[name] for name in order if name in found}


def of_page(address: str, language: str | None = None) -> tuple[Document, bytes]:
    [(record, picture, _)] = items_of_page(PageLink(address, address, "page"), Web(), Options())
    texts = record.text, record.title, record.image_offset
    return document_of(decoding.decode(picture), *texts, language), picture


class Predictor:
    """Tags with the system's newest usable model, or else with the best system that is usable."""

    def __init__(
        self,
        system: str | None = None,
        dataset: Dataset | None = None,
        settings: dict[str, Any] | None = None,
        tag_filter: TagFilter = NO_FILTER,
    ) -> None:
        self.tag_filter = tag_filter
        self._system, self._ready = system, cache(partial(ready, dataset))
        self._settings = {"k": DEFAULT_TAG_COUNT} | (settings or {})

    def tag(self, document: Document) -> Prediction:
        runs, k = self._ready(document.language), str(self._settings["k"])
        # The system itself refuses a k that is no number.
        if self.tag_filter.is_empty or not k.isdecimal():
            return _predicted(document, runs, self._system, self._settings)
        settings = self._settings | {"k": self.tag_filter.depth(int(k))}
        tagged, run = _predicted(document, runs, self._system, settings)
        kept = self.tag_filter.apply(tagged.tags, document.language, int(k))
        return Prediction(tagged._replace(tags=kept), run)

    def check(self) -> None:
        """Refuses a system or a setting that no picture could be tagged with."""
        runs = self._ready(ENGLISH)
        wanted = _wanted(self._system or next(iter(runs)), runs)
        system_class = catalogue()[runs[wanted][0].system]
        system_class(Setup(system_class.default_profile), self._settings)


def _wanted(name: str, runs: dict[str, list[Run]]) -> str:
    if name in runs:
        return name
    of_system = [run for named in runs.values() for run in named if run.system == name]
    if of_system:
        return max(of_system, key=lambda run: run.pk).label
    if system_class := TAGGING.systems().get(name):
        raise Refusal(f"{name} {system_class.missing_extra() or 'must first be run on a dataset'}.")
    raise names.not_found("tagger", name, runs)


def _predicted(
    document: Document, runs: dict[str, list[Run]], system: str | None, settings: dict[str, Any]
) -> Prediction:
    is_picture_alone = not document.title_and_text and AutoVision.name in runs
    wanted = _wanted(system or (AutoVision.name if is_picture_alone else next(iter(runs))), runs)
    note = ""
    for name in dict.fromkeys([wanted, *runs]):
        if name != wanted:
            known = catalogue()[runs[name][0].system].parameters_type.model_fields
            settings = {setting: value for setting, value in settings.items() if setting in known}
        for run in runs[name]:
            try:
                tags = _tags_from(run, document, settings)
            except NoModel as error:
                if is_picture_alone:
                    raise
                note = note or f"{_why_unusable(run) if run.pk else error} {STAND_IN_NOTE}"
                continue
            if tags is not None:
                notes = filter(None, [note, note_on_missing_models([document.language])])
                return Prediction(Tagged(run.system, tags, " ".join(notes)), run)
        note = note or (
            f"The text is in {name_of(document.language)}, and no run of {name} reads that. "
            f"{STAND_IN_NOTE}"
        )
    raise NoModel(note)


def _why_unusable(run: Run) -> str:
    return (
        f"The {run.system} that was trained on {run.dataset} cannot be used until it is run again, "
        "because its code has changed, its knowledge or its model is gone, or it learnt a gold "
        "that is now hidden."
    )


def _tags_from(run: Run, document: Document, settings: dict[str, Any]) -> list[Tag] | None:
    """Returns None if the run's model or knowledge is for other languages."""
    if run.pk and document.language not in run.dataset.languages:
        return None
    sources = {source.kind: source for source in run.knowledge_sources()}
    state = (run.dataset.state if run.pk else None, tuple(sources.values()))
    knowledge = tuple((kind, source["id"]) for kind, source in run.knowledge.items())
    tagger = _cached_tagger(run.pk, run.system, knowledge, tuple(sorted(settings.items())), state)
    if run.key_version == 1:
        document = for_key_1(document)
    tagger.check_has_text(document)
    if not tagger.reads(document.language):
        return None
    if PHRASES in sources:
        document = replace(document, phrases=phrase_finder(sources[PHRASES])(document.text))
    with keys.default_version(run.key_version):
        return tagger.explain(document)


@lru_cache(maxsize=8)
def _cached_tagger(
    run_id: int | None,
    name: str,
    sources: tuple[tuple[str, int | None], ...],
    settings: tuple[tuple[str, Any], ...],
    state: Hashable,
) -> System[Any]:
    """Loads a tagger. Loading a model takes seconds, so each process caches the last few.

    `state` is only for the cache key. It holds whatever decides if the model may still be used.
    """
    knowledge = {kind: {"id": number} for kind, number in sources}
    profile = catalogue()[name].default_profile
    untrained = Run(system=name, parameters={}, profile=profile, knowledge=knowledge)
    run = Run.objects.get(pk=run_id) if run_id else untrained
    run.parameters |= dict(settings)
    system = Trainer(run, may_train=False).first_system()
    assert isinstance(system, System)
    return system

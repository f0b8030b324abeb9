"""The one path from a system to the tags that people get.

Python, the command line, Try it, the API and the gallery all ask a `Tagger`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from picturable.errors import NoModel, Refusal
from picturable.systems.auto.tagger import Auto
from picturable.systems.auto.vision import AutoVision
from picturable.systems.base import PHRASES, Document, Setup, System, Tag
from picturable.systems.tag_filter import NO_FILTER, TagFilter
from picturable.text.languages import note_on_missing_models

DEFAULT_TAG_COUNT = 10
MIN_CONFIDENCE = 0.05

Settings = Mapping[str, Any]
SetupMaker = Callable[[type[System[Any]], str], Setup]
"""Makes the setup of a system that needs no training, for texts in one language."""


class Tagged(NamedTuple):
    system: str
    tags: list[Tag]
    note: str = ""
    """A message for the user, such as why another system stood in."""

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"tags": [tag._asdict() for tag in self.tags]}


class Source(NamedTuple):
    """A system, with its model if it learns."""

    system_class: type[System[Any]]
    load: Callable[[Settings, str], System[Any]]
    """Takes settings and a text's language. It raises `NoModel` if the model cannot be used."""


def plain_setup(system_class: type[System[Any]], language: str) -> Setup:
    return Setup(system_class.default_profile)


def untrained(system_class: type[System[Any]], setup_for: SetupMaker = plain_setup) -> Source:
    if missing := system_class.missing_extra():
        raise Refusal(f"{system_class.name} {missing}.")

    def load(settings: Settings, language: str) -> System[Any]:
        system = system_class(setup_for(system_class, language), settings)
        if system.learns:
            raise Refusal(f"{system.name} must first be run on a dataset.")
        return system

    return Source(system_class, load)


def default_systems() -> list[type[System[Any]]]:
    """The first is the default, and the rest stand in for it."""
    return [system for system in (AutoVision, Auto) if not system.missing_extra()]


def worth_giving(tags: Iterable[Tag]) -> list[Tag]:
    """Leaves out unlikely tags. A ranking with no confidences stays whole."""
    return [tag for tag in tags if tag.confidence is None or tag.confidence >= MIN_CONFIDENCE]


class Tagger:
    """Tags with `source`, or else with the default systems, which need no training.

    They also stand in, with a note, where the source cannot be used. A picture without a text goes
    to them too, unless the user has named the source.
    """

    def __init__(
        self,
        source: Source | None = None,
        settings: Settings | None = None,
        tag_filter: TagFilter = NO_FILTER,
        *,
        is_named: bool = False,
        setup_for: SetupMaker = plain_setup,
    ) -> None:
        self.tag_filter, self._is_named = tag_filter, is_named
        defaults = [untrained(system_class, setup_for) for system_class in default_systems()]
        self._sources = [source, *defaults] if source else defaults
        self._settings = {"k": DEFAULT_TAG_COUNT, **(settings or {})}
        wanted = self._sources[0].system_class
        self._k = wanted(Setup(wanted.default_profile), self._settings).parameters.k
        self._system_of = cache(self._load)

    def tag(self, document: Document) -> Tagged:
        sources, why_not = self._sources_for(document), ""
        for source in sources:
            try:
                tags = self._tags(self._system_of(source, document.language), document)
            except NoModel as error:
                why_not = why_not or str(error)
            else:
                name = source.system_class.name
                stand_in = why_not and f"{why_not} These tags come from {name}."
                notes = [stand_in, note_on_missing_models([document.language])]
                return Tagged(name, tags, " ".join(filter(None, notes)))
        raise NoModel(why_not)

    def _sources_for(self, document: Document) -> list[Source]:
        if document.title_and_text:
            return self._sources
        sighted = [source for source in self._sources if not source.system_class.needs_text]
        if not sighted or (self._is_named and self._sources[0] not in sighted):
            missing = AutoVision.missing_extra()
            need = f", and it {missing}" if missing else ""
            raise Refusal(f"The text is empty. Only auto-vision tags a picture alone{need}.")
        return sighted

    def _load(self, source: Source, language: str) -> System[Any]:
        system_class = source.system_class
        known = system_class.parameters_type.model_fields
        settings = {name: value for name, value in self._settings.items() if name in known}
        return source.load(settings | {"k": self.tag_filter.depth(self._k)}, language)

    def _tags(self, system: System[Any], document: Document) -> list[Tag]:
        system.check_reads(document.language)
        lexicon = system.setup.knowledge.get(PHRASES)
        if PHRASES in system.uses and lexicon and lexicon.language == document.language:
            document = replace(document, phrases=lexicon.open().find(document.text))
        terms = self.tag_filter.terms(document.language)
        tags = worth_giving(system.explain(replace(document, terms=terms)))
        return self.tag_filter.apply(tags, document.language, self._k)

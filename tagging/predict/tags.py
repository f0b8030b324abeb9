"""Which system and model tag a picture on request."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from common.deletions import conflict_if_deleted
from corpus.models import Dataset
from knowledge import stored as stored_knowledge
from knowledge.models import Knowledge
from picturable.errors import NoModel
from picturable.systems.base import Setup, System
from picturable.systems.catalogue import find_tagger, taggers
from picturable.systems.ranker.exported import RANKERS
from picturable.systems.tag_filter import NO_FILTER, TagFilter
from picturable.systems.tagging import Settings, Source, Tagger, untrained
from picturable.text.languages import ENGLISH, name_of
from tagging.models import Task, TrainedModel
from tagging.runs.rows import only_run
from tagging.runs.trained_models import chosen_model, find_model, model_of, trained_rows
from tagging.runs.training import Trainer, check_usable, server_setup

DEFAULT_SYSTEMS = "the chosen model, or else auto-vision"


def tagger_for(
    system: str | None = None,
    dataset: Dataset | None = None,
    settings: Settings | None = None,
    tag_filter: TagFilter = NO_FILTER,
    *,
    is_named: bool = True,
) -> Tagger:
    """Without `is_named`, the default stands in for a system that needs a text which is missing."""
    source = None
    if model := model_for(system, dataset):
        source = _trained(model)
    elif system:
        source = untrained(find_tagger(system), _setup_for)
    return Tagger(
        source, settings, tag_filter, is_named=is_named and bool(system), setup_for=_setup_for
    )


def model_for(system: str | None, dataset: Dataset | None) -> TrainedModel | None:
    """Returns None if the request is for a system that needs no training."""
    if system:
        is_ready = system in taggers() and (system in ready() or taggers()[system].missing_extra())
        return None if is_ready else find_model(system, dataset)
    chosen = chosen_model()
    if dataset is None or (chosen and chosen.run.dataset == dataset):
        return chosen
    # The other systems give no confidences, so they would pad with other pictures' tags.
    rankers = [run for run in trained_rows(Task.TAGGING, dataset) if run.system in RANKERS]
    if not rankers:
        raise NoModel(f"No ranker has been trained on {dataset}. Run one, or name a system.")
    return model_of(only_run(rankers))


def ready() -> list[str]:
    """Returns the taggers that need no training, given the knowledge of some language."""
    languages = {ENGLISH, *Knowledge.objects.values_list("language", flat=True)}
    knowledge = [stored_knowledge.choose({}, language) for language in languages]
    return [
        name
        for name, system_class in taggers().items()
        if not system_class.missing_extra()
        and not all(
            system_class(server_setup(system_class.default_profile, sources)).learns
            for sources in knowledge
        )
    ]


def _setup_for(system_class: type[System[Any]], language: str) -> Setup:
    return server_setup(system_class.default_profile, stored_knowledge.choose({}, language))


def _trained(model: TrainedModel) -> Source:
    def load(settings: Settings, language: str) -> System[Any]:
        check_usable(model)
        if language not in model.run.dataset.languages:
            raise NoModel(f"The text is in {name_of(language)}, which {model} has not learnt.")
        with conflict_if_deleted(model.run):
            return _loaded(model, model.run.created_at, **settings)

    return Source(find_tagger(model.run.system), load)


@lru_cache(maxsize=8)
def _loaded(model: TrainedModel, created_at: Hashable, /, **settings: Any) -> System[Any]:
    """Loading a model takes seconds, so each process keeps the last few.

    `created_at` is only for the cache key, as a restored database may use an id again.
    """
    system = Trainer(model.run, is_on_request=True).with_model(model, settings)
    assert isinstance(system, System)
    return system

"""Checking a request for runs, and making the unsaved `Run` rows that it stands for."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q

from corpus.models import Dataset, Gold, Split
from knowledge import stored as stored_knowledge
from picturable import names
from picturable.errors import Refusal
from picturable.systems.base import STARTERS, VOCABULARY, KnowledgeSource, Setup, System
from picturable.systems.catalogue import SystemClass, find_system
from picturable.text.languages import ENGLISH, names_of
from picturable.text.profiles import Profile
from tagging.models import Run, Task
from tagging.runs.splits import training_items
from tagging.runs.tasks import TASKS, task_of

EXPERIMENT_SYSTEMS = ("flickr", "wikipedia", "pam", "combined-svr", "title", "tfidf", "random")


def plan_runs(
    dataset: Dataset,
    system_names: Sequence[str],
    gold: Gold | None,
    settings: Mapping[str, Any] | None = None,
    *,
    sources: Mapping[str, str] | None = None,
    folds: bool = False,
    is_strict: bool = False,
) -> list[Run]:
    """Checks a request and returns its unsaved runs. Each system gets the settings it knows."""
    languages = dataset.languages
    if not languages:
        raise Refusal(f"{dataset} has no items to tag.")
    system_classes = [find_system(name) for name in dict.fromkeys(system_names)]
    settings = settings or {}
    # A setting that no system knows is passed on anyway, so that a system refuses it by name.
    unknown = settings.keys() - {
        name
        for system_class in system_classes
        for name in system_class.parameters_type.model_fields
    }
    knowledge, recorded_sources = knowledge_of(sources or {}, languages[0])
    if is_strict and VOCABULARY not in knowledge:
        raise Refusal("Strict mode needs a vocabulary.")
    has_split = not folds and dataset.items.filter(split=Split.TRAIN).exists()
    training = Run.Training.SPLIT if has_split else Run.Training.FOLDS
    runs = []
    for system_class in system_classes:
        if need := unmet_need(system_class, dataset, gold):
            raise Refusal(f"{system_class.name} {need}.")
        own = settings.keys() & {*system_class.parameters_type.model_fields, *unknown}
        setup = Setup(Profile(gold.profile) if gold else system_class.default_profile, knowledge)
        system = system_class(setup, {name: settings[name] for name in own})
        if not any(map(system.reads, languages)):
            raise Refusal(
                f"{dataset} is in {names_of(languages)}, and the knowledge that was chosen for "
                f"{system.name} is not."
            )
        uses_vocabulary = VOCABULARY in knowledge and isinstance(system, System)
        uses = system.uses | {VOCABULARY} if uses_vocabulary else system.uses
        runs.append(
            Run(
                dataset=dataset,
                system=system.name,
                task=task_of(system_class).name,
                sees=task_of(system_class).sees(system_class),
                parameters=system.parameters.model_dump(),
                profile=setup.profile,
                gold=gold,
                revision=dataset.revision,
                training=training if system.learns else Run.Training.NONE,
                knowledge={name: recorded_sources[name] for name in sorted(uses)},
                is_strict=is_strict and uses_vocabulary,
            )
        )
    return runs


def plan_application(source: Run, dataset: Dataset, settings: Mapping[str, Any]) -> Run:
    """Returns an unsaved run that tags `dataset` with the model that was trained for `source`."""
    if source.illustrates or source.training not in Run.LEARNT_HERE:
        raise Refusal(f"{source.system} did not learn to tag from {source.dataset}. Just run it.")
    if dataset == source.dataset or not dataset.items.exists():
        raise Refusal(f"Choose a dataset that has items, other than {source.dataset}.")
    system_class = find_system(source.system)
    if missing := system_class.missing_extra():
        raise Refusal(f"{system_class.name} {missing}.")
    trained = training_items(source.dataset, source)
    if not trained.filter(language__in=dataset.languages).exists():
        raise Refusal(
            f"{dataset} is in {names_of(dataset.languages)}, and {source.system} learnt from "
            f"no such text in {source.dataset}."
        )
    shared = Q(picture__in=trained.values("picture")) | Q(text__in=trained.values("text"))
    overlaps = dataset.items.filter(shared).exists()
    system = system_class(Setup(Profile(source.profile)), {**source.parameters, **settings})
    return Run(
        dataset=dataset,
        trained_on=source.dataset,
        training=Run.Training.OVERLAP if overlaps else Run.Training.OTHER,
        parameters=system.parameters.model_dump(),
        revision=dataset.revision,
        system=source.system,
        profile=source.profile,
        gold=source.gold,
        knowledge=source.knowledge,
        is_strict=source.is_strict,
        key_version=source.key_version,
    )


def knowledge_of(
    sources: Mapping[str, str], language: str
) -> tuple[dict[str, KnowledgeSource], dict[str, Any]]:
    """Returns the requested knowledge sources, or else the language's newest.

    The second value describes the source of each kind, in the form of `Run.knowledge`.
    """
    chosen = stored_knowledge.choose(sources, language)
    knowledge = {
        kind: stored_knowledge.source_for_systems(source) for kind, source in chosen.items()
    }
    recorded: dict[str, Any] = {kind: {"id": None, "name": name} for kind, name in STARTERS.items()}
    recorded |= {kind: {"id": source.pk, "name": source.name} for kind, source in chosen.items()}
    return knowledge, recorded


def unmet_need(system_class: SystemClass, dataset: Dataset, gold: Gold | None) -> str | None:
    """Returns why a system cannot run on the dataset, as words to follow the system's name."""
    if missing := system_class.missing_extra():
        return missing
    if system_class.is_english_only and ENGLISH not in dataset.languages:
        return f"reads only English, and {dataset} is in {names_of(dataset.languages)}"
    if system_class.needs_gold and gold is None:
        return f"learns from a gold, and {dataset} has none yet"
    return task_of(system_class).unmet_need(system_class, dataset)


def unavailable(task: Task) -> list[tuple[str, str]]:
    """Returns the systems whose optional dependencies are missing, each with how to get them."""
    systems = TASKS[task].systems().items()
    return [
        (name, missing)
        for name, system_class in systems
        if (missing := system_class.missing_extra())
    ]


def plan_experiment(gold: Gold) -> list[Run]:
    """Plans section 6 of Leong et al.: seven systems, nouns and phrases, ten tags, ten folds."""
    if gold.profile != Profile.NOUNS_AND_PHRASES:
        raise Refusal(f"The experiment needs a frozen campaign, and {gold} is from captions.")
    return plan_runs(gold.dataset, EXPERIMENT_SYSTEMS, gold, {"k": 10}, folds=True)


def newest_run(dataset: Dataset, system: str) -> Run:
    runs = Run.objects.finished().filter(dataset=dataset)
    run = runs.filter(system=system).first()
    if run is None:
        known = sorted(set(runs.values_list("system", flat=True)))
        raise names.not_found(f"finished run on {dataset}", system, known)
    return run

"""Checking a request for runs, and making the unsaved `Run` rows that it stands for."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from django.db.models import Q

from corpus.models import Dataset, Gold, Split
from knowledge import stored as stored_knowledge
from picturable import names
from picturable.errors import Refusal
from picturable.systems.base import STARTERS, KnowledgeSource, Setup
from picturable.systems.catalogue import SystemClass, find_system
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
) -> list[Run]:
    """Unsaved runs whose request has been checked. Each takes the settings that its system has."""
    if not dataset.items.exists():
        raise Refusal(f"{dataset} has no items to tag.")
    kinds = [find_system(name) for name in dict.fromkeys(system_names)]
    settings = settings or {}
    # A setting that suits none of them is handed on, so that a system refuses it by name.
    unknown = settings.keys() - {
        name for kind in kinds for name in kind.parameters_type.model_fields
    }
    setup, named = knowledge_of(
        Profile(gold.profile) if gold else Profile.CONTENT_WORDS, sources or {}
    )
    has_split = not folds and dataset.items.filter(split=Split.TRAIN).exists()
    training = Run.Training.SPLIT if has_split else Run.Training.FOLDS
    runs = []
    for kind in kinds:
        if lack := unmet_need(kind, dataset, gold):
            raise Refusal(f"{kind.name} {lack}.")
        own = settings.keys() & {*kind.parameters_type.model_fields, *unknown}
        system = kind(setup, {name: settings[name] for name in own})
        runs.append(
            Run(
                dataset=dataset,
                system=system.name,
                task=task_of(kind).name,
                sees=task_of(kind).sees(kind),
                parameters=system.parameters.model_dump(),
                profile=setup.profile,
                gold=gold,
                revision=dataset.revision,
                training=training if system.learns else Run.Training.NONE,
                knowledge={name: named[name] for name in sorted(system.uses)},
            )
        )
    return runs


def plan_application(source: Run, dataset: Dataset, settings: Mapping[str, Any]) -> Run:
    """A run on `dataset` of the system as it was trained for `source`, whose model it reuses."""
    if source.illustrates or source.training not in Run.LEARNT_HERE:
        raise Refusal(f"{source.system} did not learn to tag from {source.dataset}. Just run it.")
    if dataset == source.dataset or not dataset.items.exists():
        raise Refusal(f"Choose a dataset that has items, other than {source.dataset}.")
    kind = find_system(source.system)
    if missing := kind.missing_extra():
        raise Refusal(f"{kind.name} {missing}.")
    learnt = training_items(source.dataset, source)
    shared = Q(picture__in=learnt.values("picture")) | Q(text__in=learnt.values("text"))
    return Run(
        dataset=dataset,
        trained_on=source.dataset,
        training=Run.Training.OVERLAP
        if dataset.items.filter(shared).exists()
        else Run.Training.OTHER,
        parameters=kind(
            Setup(Profile(source.profile)), {**source.parameters, **settings}
        ).parameters.model_dump(),
        revision=dataset.revision,
        **{name: getattr(source, name) for name in ("system", "profile", "gold", "knowledge")},
    )


def knowledge_of(profile: Profile, sources: Mapping[str, str]) -> tuple[Setup, dict[str, Any]]:
    """A setup with those sources or else the newest, and each kind's as a run records it."""
    chosen = stored_knowledge.choose(sources)
    added = {
        kind: KnowledgeSource(each.pk, partial(stored_knowledge.open_knowledge, each))
        for kind, each in chosen.items()
    }
    named: dict[str, Any] = {kind: {"id": None, "name": name} for kind, name in STARTERS.items()}
    named |= {kind: {"id": each.pk, "name": each.name} for kind, each in chosen.items()}
    return Setup(profile, added), named


def unmet_need(kind: SystemClass, dataset: Dataset, gold: Gold | None) -> str | None:
    """Why a system cannot run here, as words to follow its name."""
    if missing := kind.missing_extra():
        return missing
    if kind.needs_gold and gold is None:
        return f"learns from a gold, and {dataset} has none yet"
    return task_of(kind).unmet_need(kind, dataset)


def unavailable(task: Task) -> list[tuple[str, str]]:
    """The systems that lack an extra, each with how to get it."""
    systems = TASKS[task].systems().items()
    return [(name, missing) for name, kind in systems if (missing := kind.missing_extra())]


def plan_experiment(gold: Gold) -> list[Run]:
    """Leong et al., section 6: seven systems, nouns and phrases, ten tags and ten folds."""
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

"""Checking a request for runs, and making the unsaved `Run` rows that it stands for."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple
from uuid import uuid4

from django.db.models import Q

from corpus.models import Dataset, Gold, Item, Split
from knowledge import stored as stored_knowledge
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.systems.base import STARTERS, VOCABULARY, KnowledgeSource, Setup, System
from picturable.systems.catalogue import SystemClass, find_system
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.tag_filter import check_strict_mode
from picturable.systems.tagging import MIN_CONFIDENCE
from picturable.text.languages import ENGLISH, names_of
from picturable.text.profiles import Profile
from tagging.models import Run, Task, TrainedModel
from tagging.runs.tasks import ILLUSTRATION, TASKS, task_of
from tagging.runs.training import check_usable

EXPERIMENT_SYSTEMS = ("flickr", "wikipedia", "pam", "combined-svr", "title", "tfidf", "random")
MAX_SEEDS, MAX_LIMIT = 20, 10**9
ITEMS_PER_QUERY = 10_000


class Design(NamedTuple):
    """The choices that make a run part of an experiment."""

    name: str = ""
    seeds: int = 1
    split: str = ""
    limit: int | None = None
    train_gold: Gold | None = None

    def check(self, dataset: Dataset, systems: int) -> None:
        if self.name and systems > 1:
            raise Refusal("A name is for one system. Run the systems one by one.")
        if not 1 <= self.seeds <= MAX_SEEDS:
            raise Refusal(f"Take from 1 to {MAX_SEEDS} seeds.")
        if self.limit is not None and not 1 <= self.limit <= MAX_LIMIT:
            raise Refusal(f"The limit must be from 1 to {MAX_LIMIT:,} items.")
        if self.split and not dataset.items.filter(split=self.split).exists():
            raise Refusal(f"{dataset} has no {self.split} split.")


def plan_runs(
    dataset: Dataset,
    system_names: Sequence[str],
    gold: Gold | None,
    settings: Mapping[str, Any] | None = None,
    *,
    sources: Mapping[str, str] | None = None,
    folds: bool = False,
    is_strict: bool = False,
    design: Design = Design(),
) -> list[Run]:
    """Checks a request and returns its unsaved runs. Each system gets the settings it knows."""
    languages = dataset.languages
    if not languages:
        raise Refusal(f"{dataset} has no items to tag.")
    system_classes = [find_system(name) for name in dict.fromkeys(system_names)]
    design.check(dataset, len(system_classes))
    settings = settings or {}
    # A setting that no system knows is passed on anyway, so that a system refuses it by name.
    unknown = settings.keys() - {
        name
        for system_class in system_classes
        for name in system_class.parameters_type.model_fields
    }
    knowledge, recorded_sources = knowledge_of(sources or {}, languages[0])
    check_strict_mode(is_strict=is_strict, has_vocabulary=VOCABULARY in knowledge)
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
        task = task_of(system_class)
        if design.split == Split.TRAIN and (task is ILLUSTRATION or (system.learns and has_split)):
            reason = f"{system.name} does not answer for the train split."
            if task is ILLUSTRATION:
                raise Refusal(reason, field="split")
            raise Refusal(f"{reason} It can if you cross-validate.", field="folds")
        learns_from = design.train_gold if design.train_gold and system.learns else gold
        run = Run(
            dataset=dataset,
            system=system.name,
            name="" if design.name == system.name else design.name,
            task=task.name,
            sees=task.sees(system_class),
            parameters=system.parameters.model_dump(),
            profile=setup.profile,
            gold=learns_from,
            test_gold=None if learns_from == gold else gold,
            split=design.split,
            limit=design.limit,
            revision=dataset.revision,
            training=training if system.learns else Run.Training.NONE,
            knowledge={name: recorded_sources[name] for name in sorted(uses)},
            is_strict=is_strict and uses_vocabulary,
        )
        runs += _with_seeds(run, design.seeds)
    return runs


def _with_seeds(run: Run, count: int) -> list[Run]:
    if count == 1:
        return [run]
    run.series, run.seed_count = uuid4().hex, count
    runs = [copy(run) for _ in range(count)]
    for number, one in enumerate(runs):
        one.parameters = run.parameters | {"seed": (run.parameters["seed"] + number) % 2**32}
    return runs


def plan_application(
    model: TrainedModel, dataset: Dataset, settings: Mapping[str, Any], name: str = ""
) -> Run:
    """Returns an unsaved run that tags `dataset` with a model of another dataset."""
    source = model.run
    if dataset == source.dataset or not dataset.items.exists():
        raise Refusal(f"Choose a dataset that has items, other than {source.dataset}.")
    check_usable(model)
    languages, overlaps = set[str](), False
    for item_ids in batched(model.item_ids, ITEMS_PER_QUERY):
        trained = Item.objects.filter(pk__in=item_ids)
        languages.update(trained.values_list("language", flat=True))
        shared = Q(picture__in=trained.values("picture")) | Q(text__in=trained.values("text"))
        overlaps = overlaps or dataset.items.filter(shared).exists()
    if languages.isdisjoint(dataset.languages):
        raise Refusal(
            f"{dataset} is in {names_of(dataset.languages)}, and {source.system} learnt from "
            f"no such text in {source.dataset}."
        )
    system_class, parameters = find_system(source.system), dict(source.parameters)
    # These tags are for people. Whoever wants a whole ranking to score sets the threshold to 0.
    if issubclass(system_class, Ranker):
        parameters["threshold"] = max(parameters.get("threshold", 0), MIN_CONFIDENCE)
    system = system_class(Setup(Profile(source.profile)), {**parameters, **settings})
    return Run(
        dataset=dataset,
        trained_on=source.dataset,
        applied_model=model,
        training=Run.Training.OVERLAP if overlaps else Run.Training.OTHER,
        parameters=system.parameters.model_dump(),
        revision=dataset.revision,
        system=source.system,
        name="" if name == source.system else name,
        profile=source.profile,
        gold=source.gold,
        knowledge=source.knowledge,
        is_strict=source.is_strict,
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

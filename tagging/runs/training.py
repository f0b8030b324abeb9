"""Making a run's system, trained on some items or with a stored model."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from corpus.analyses import ITEMS_PER_STEP, analyse_items
from corpus.golds import secrecy
from corpus.models import Dataset
from knowledge.models import Knowledge
from knowledge.stored import source_for_systems
from picturable.batches import batched
from picturable.errors import NoModel
from picturable.systems.base import PHRASES, Example, Method, Setup, Training
from picturable.systems.catalogue import find_system, plugin_version
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.store import Store, fingerprint
from picturable.text.analysis import ANALYSIS_VERSION
from picturable.text.keys import KEY_VERSION
from picturable.text.profiles import Profile
from tagging.models import Run, TrainedModel
from tagging.runs.loading import ItemLoader
from tagging.runs.model_storage import DatasetStore
from tagging.runs.replies import cached_reply
from tagging.runs.splits import parts_of
from tagging.runs.tasks import TASKS

VERSIONS = KEY_VERSION, ANALYSIS_VERSION
# These versions differ in so few words that a model of one may be trained again under another.
VERSIONS_OF_LIKE_EXAMPLES = (VERSIONS, (2, 2))


def server_setup(
    profile: Profile,
    knowledge: Mapping[str, Knowledge],
    store: Store | None = None,
    checkpoint: Callable[[], None] = lambda: None,
    paying_run: Run | None = None,
) -> Setup:
    """Returns a setup that keeps a language model's replies in the database."""
    return Setup(
        profile,
        {kind: source_for_systems(source, checkpoint) for kind, source in knowledge.items()},
        store or Store(),
        checkpoint,
        partial(cached_reply, paying_run),
    )


def check_usable(model: TrainedModel) -> None:
    run = model.run
    advice = "Run it again, and choose the new run." if model.is_chosen else "Run it again."
    if run.learnt_withdrawn_answers:
        raise NoModel(f"{model} learnt from answers of someone who has withdrawn. {advice}")
    hidden = set(secrecy.hidden_items(run.dataset).values_list("pk", flat=True))
    if hidden and not hidden.difference(model.unlabelled_ids).isdisjoint(model.item_ids):
        raise NoModel(f"{model} learnt from a gold that is now hidden. {advice}")
    if missing := find_system(run.system).missing_extra():
        raise NoModel(f"{model} {missing}.")
    run.knowledge_by_kind()


class Trainer:
    def __init__(
        self,
        run: Run,
        checkpoint: Callable[[], None] = lambda: None,
        *,
        is_on_request: bool = False,
    ) -> None:
        if run.training in Run.LEARNT_ELSEWHERE and run.applied_model is None:
            raise NoModel("The model that this run applies has been deleted.")
        self.run, self._system_class = run, find_system(run.system)
        knowledge, uses_phrases = run.knowledge_by_kind(), PHRASES in run.knowledge
        self.loader = ItemLoader(
            self._system_class, knowledge, checkpoint, uses_phrases=uses_phrases
        )
        self.store = DatasetStore(run.trained_on or run.dataset, self._plugin_part())
        paying_run = None if is_on_request else run
        self._setup = server_setup(
            Profile(run.profile), knowledge, self.store, checkpoint, paying_run
        )

    def system(self, train_on: list[int]) -> Method[Any]:
        """Returns the system for one part of the run."""
        if self.run.applied_model:
            return self.with_model(self.run.applied_model)
        system = self._system_class(self._setup, self.run.parameters)
        if system.learns:
            if self.run.gold:
                self.run.gold.check_usable()
            system.fit(self._training(self.new_model(train_on)))
        return system

    def first_system(self) -> Method[Any]:
        return self.system(next(parts_of(self.run))["train_on"])

    def new_model(self, item_ids: list[int]) -> TrainedModel:
        """Describes the run's model of these items, which has yet to be trained or saved."""
        dataset = self.run.dataset
        # In cross-validation, test items are trained on. Items with a hidden gold lose their
        # labels, or that gold would show in the tags of other items.
        hidden = secrecy.hidden_items(dataset).values_list("pk", flat=True)
        unlabelled = sorted(set(hidden).intersection(item_ids))
        return TrainedModel(
            run_id=self.run.pk,
            item_ids=item_ids,
            unlabelled_ids=unlabelled,
            items_key=_items_key(dataset, item_ids, unlabelled),
            gold_key=str(self.run.gold_id),
        )

    def with_model(
        self, model: TrainedModel, settings: Mapping[str, Any] | None = None
    ) -> Method[Any]:
        """Returns the system with the model, which is trained now if its files are not stored."""
        check_usable(model)
        system = self._system_class(self._setup, {**self.run.parameters, **(settings or {})})
        folder = self.store.stored_model(model.folder) if model.folder else None
        if folder and isinstance(system, Ranker) and system.is_trained_like(model.run.parameters):
            system.load(folder)
        elif system.learns:
            system.fit(self._training(model))
        return system

    def _training(self, model: TrainedModel) -> Training:
        run = self.run

        def examples() -> Iterator[Example]:
            dataset = run.trained_on or run.dataset
            ids = model.item_ids, model.unlabelled_ids
            keys = [_items_key(dataset, *ids, versions) for versions in VERSIONS_OF_LIKE_EXAMPLES]
            # Other examples would give another model, which the cache would take for this one.
            if model.items_key not in keys or model.gold_key != str(run.gold_id):
                raise NoModel(f"The files of {model} are no longer stored. Run it again.")
            # After an upgrade, a model may be needed before the job that analyses its items ends.
            for item_ids in batched(model.item_ids, ITEMS_PER_STEP):
                analyse_items(None, item_ids)
            return self.loader.examples(model.item_ids, model.unlabelled_ids, run.gold)

        from_captions = TASKS[run.task].learns_from_captions(run.gold)
        return Training(examples, model.items_key, model.gold_key, from_captions)

    def _plugin_part(self) -> str:
        """Each version of a plug-in has a store of its own, however it names its models."""
        run = self.run
        if not run.plugin_version:
            return ""
        if (loaded := plugin_version(run.system)) != run.plugin_version:
            raise NoModel(
                f"This run is of {run.plugin_version}, and the code is now {loaded or 'gone'}. "
                "Restart the server and its workers if they are older, and start a new run."
            )
        return f"plugin-{fingerprint(run.plugin_version)}"


def _items_key(
    dataset: Dataset,
    item_ids: list[int],
    unlabelled: list[int],
    versions: tuple[int, int] = VERSIONS,
) -> str:
    """Items never change, so their ids identify them."""
    return fingerprint(dataset.created_at.isoformat(), item_ids, unlabelled, *versions)

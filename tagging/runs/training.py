"""Making a run's system, and training it or finding its trained model."""

from collections.abc import Callable
from functools import partial
from typing import Any

from corpus.golds import secrecy
from corpus.pictures.features import text_vectors
from knowledge.stored import source_for_systems
from picturable.errors import NoModel
from picturable.systems.base import (
    Method,
    Setup,
    Training,
)
from picturable.systems.catalogue import find_system, plugin_version
from picturable.systems.store import Store, fingerprint
from picturable.text import keys
from picturable.text.analysis import ANALYSIS_VERSION
from picturable.text.profiles import Profile
from tagging.models import Run
from tagging.runs.loading import ItemLoader
from tagging.runs.model_storage import DatasetStore
from tagging.runs.replies import cached_reply
from tagging.runs.splits import parts_of
from tagging.runs.tasks import TASKS


class Trainer:
    """Makes a run's system, and trains it or loads its stored model.

    With `may_train=False`, a system whose model is not stored is refused.
    """

    def __init__(
        self, run: Run, checkpoint: Callable[[], None] = lambda: None, *, may_train: bool = True
    ) -> None:
        self.run = run
        self.loader = ItemLoader(run, checkpoint)
        self._checkpoint, self._may_train = checkpoint, may_train
        # A system that needs no training can be asked about a picture that is in no dataset.
        dataset = run.trained_on or (run.dataset if run.dataset_id else None)
        part = self._plugin_part()
        self.store = (
            DatasetStore(dataset, may_build=may_train, part=part)
            if dataset
            else Store(may_build=may_train)
        )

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

    def system(self, train_on: list[int]) -> Method[Any]:
        knowledge = {
            kind: source_for_systems(source, self._checkpoint)
            for kind, source in self.loader.knowledge.items()
        }
        setup = Setup(
            Profile(self.run.profile),
            knowledge,
            self.store,
            self._checkpoint,
            partial(text_vectors, checkpoint=self._checkpoint),
            partial(cached_reply, self.run if self._may_train else None),
        )
        system = find_system(self.run.system)(setup, self.run.parameters)
        if system.learns:
            with keys.default_version(self.run.key_version):
                self._fit(system, train_on)
        return system

    def first_system(self) -> Method[Any]:
        """The system with the run's model, or with the model of the run's first fold."""
        return self.system(next(parts_of(self.run))["train_on"] if self.run.pk else [])

    def _fit(self, system: Method[Any], train_on: list[int]) -> None:
        run, dataset = self.run, self.run.trained_on or self.run.dataset
        # In cross-validation, test items are trained on. Items with a hidden gold lose their
        # labels, or that gold would show in the tags of other items.
        unlabelled = set(secrecy.hidden_items(dataset).values_list("pk", flat=True))
        unlabelled.intersection_update(train_on)
        # The names of the models of key version 1 were made without the versions.
        versions = [] if run.key_version == 1 else [run.key_version, ANALYSIS_VERSION]
        # Items and golds never change, so their ids identify them.
        items = fingerprint(dataset.created_at.isoformat(), train_on, sorted(unlabelled), *versions)
        # A request uses the model that the run trained, even if items have come or gone since.
        if not self._may_train and not self._may_have_learnt_hidden_gold():
            items = self._first_training_items(items)
        examples = partial(self.loader.examples, train_on, unlabelled)
        from_captions = TASKS[run.task].learns_from_captions(run.gold)
        system.fit(Training(examples, items, str(run.gold_id), from_captions))
        if self._may_train and run.trained_on is None:
            self._first_training_items(items)

    def _may_have_learnt_hidden_gold(self) -> bool:
        run = self.run
        has_current_split = run.revision >= run.dataset.split_revision
        return run.dataset.hides_test and not (
            run.training == Run.Training.SPLIT and has_current_split
        )

    def _first_training_items(self, items: str) -> str:
        """The fingerprint of the items that the run first trained on. The first call stores it."""
        # A run's id alone may come round again, in a new database over the same folder.
        name = fingerprint(self.run.pk, self.run.dataset.created_at.isoformat())
        folder = self.store.model(f"run-{name}", lambda new: (new / "items").write_text(items))
        return (folder / "items").read_text()

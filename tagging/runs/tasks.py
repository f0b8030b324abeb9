"""What differs between a run that tags pictures and a run that illustrates texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from django.db.models import QuerySet

from corpus.models import Dataset, Gold, Item, Split
from knowledge.stored import tag_filter_of
from picturable.errors import NoAnswer
from picturable.systems.base import VOCABULARY, Method, System
from picturable.systems.catalogue import SystemClass, catalogue
from picturable.systems.illustrators.base import Illustrator, Query, best_first
from tagging.models import Illustration, Output, Run, Task
from tagging.runs.loading import ItemLoader

S = TypeVar("S", bound=Method[Any])
A = TypeVar("A", Output, Illustration)


class RunTask(ABC, Generic[S, A]):
    """The parts of a run that depend on its task.

    `S` is the base class of the task's systems, and `A` is the model of one item's answer.
    """

    name: ClassVar[Task]
    system_base: ClassVar[SystemClass]
    guess_name: ClassVar[str]
    """What one guess is called in files."""
    past_tense: ClassVar[str]

    def systems(self) -> dict[str, type[S]]:
        systems: dict[str, Any] = catalogue()
        return {
            name: system for name, system in systems.items() if issubclass(system, self.system_base)
        }

    def unmet_need(self, system: type[S], dataset: Dataset) -> str | None:
        """Why the dataset does not suit the system, as words to follow the system's name."""
        return None

    def sees(self, system: type[S]) -> str:
        """The value of `Run.sees`."""
        return ""

    @abstractmethod
    def learns_from_captions(self, gold: Gold | None) -> bool:
        """False if the gold's tags take the place of the training captions."""

    @abstractmethod
    def answered_without_training(self, items: QuerySet[Item]) -> QuerySet[Item]:
        """The items that a system which does not learn answers for."""

    @abstractmethod
    def answers(
        self, run: Run, system: S, loader: ItemLoader, item_ids: Sequence[int]
    ) -> Iterator[A]:
        """Yields the system's answers for the items, unsaved."""

    @abstractmethod
    def save(self, answers: Sequence[A], fold: int | None) -> None:
        """Saves the answers, except those that an earlier attempt at the step has saved."""

    @abstractmethod
    def guesses(self, run: Run) -> Iterator[tuple[str, list[str]]]:
        """Each answered item's external id with its guesses, in the dataset's order."""


class TaggingTask(RunTask[System[Any], Output]):
    name = Task.TAGGING
    system_base = System
    guess_name = "tag"
    past_tense = "tagged"

    def learns_from_captions(self, gold: Gold | None) -> bool:
        return gold is None or gold.origin == Gold.Origin.CAPTIONS

    def answered_without_training(self, items: QuerySet[Item]) -> QuerySet[Item]:
        return items

    def answers(
        self, run: Run, system: System[Any], loader: ItemLoader, item_ids: Sequence[int]
    ) -> Iterator[Output]:
        k = system.parameters.k
        tag_filter = tag_filter_of(loader.knowledge.get(VOCABULARY), is_strict=run.is_strict)
        system.parameters = system.parameters.model_copy(update={"k": tag_filter.depth(k)})
        for items, documents in loader.documents(item_ids):
            for item, document in zip(items, documents, strict=True):
                given = replace(document, terms=tag_filter.terms(item.language))
                try:
                    ranked = system.explain(given) if system.answers_for(given) else []
                except NoAnswer as refusal:
                    Run.objects.filter(pk=run.pk).update(no_answer_reason=str(refusal))
                    ranked = []
                tags = tag_filter.apply(ranked, item.language, k)
                output = Output.of(run, item.pk, [tag.text for tag in tags], item.key)
                if any(tag.confidence is not None for tag in tags):
                    output.confidences = [round(tag.confidence or 0, 4) for tag in tags]
                yield output

    def save(self, answers: Sequence[Output], fold: int | None) -> None:
        for output in answers:
            output.fold = fold
        Output.objects.bulk_create(answers, ignore_conflicts=True)

    def guesses(self, run: Run) -> Iterator[tuple[str, list[str]]]:
        outputs = run.outputs.filter(item__is_excluded=False).order_by("item__position")
        return outputs.values_list("item__external_id", "tags").iterator()


class IllustrationTask(RunTask[Illustrator[Any], Illustration]):
    name = Task.ILLUSTRATION
    system_base = Illustrator
    guess_name = "picture"
    past_tense = "illustrated"

    def unmet_need(self, system: type[Illustrator[Any]], dataset: Dataset) -> str | None:
        pool = dataset.items.exclude(split=Split.TRAIN)
        if not pool.exists():
            return f"ranks pictures outside the train split, and {dataset} has none"
        if system.reads_captions and not pool.exclude(caption="").exists():
            return f"reads the pool's captions, and {dataset} has none"
        return None

    def sees(self, system: type[Illustrator[Any]]) -> str:
        return system.sees()

    def learns_from_captions(self, gold: Gold | None) -> bool:
        return True

    def answered_without_training(self, items: QuerySet[Item]) -> QuerySet[Item]:
        # Illustration costs the square of a split's size, and nobody reports it on train.
        return items.exclude(split=Split.TRAIN)

    def answers(
        self, run: Run, system: Illustrator[Any], loader: ItemLoader, item_ids: Sequence[int]
    ) -> Iterator[Illustration]:
        """Ranks a pool for each text. A text's pool is the pictures of its own split."""
        analysed = run.dataset.items.exclude(analysis=None)
        asked = analysed.filter(pk__in=item_ids).select_related("analysis").order_by("split")
        for split, items in groupby(asked, lambda item: item.split):
            # The order of the digests tells the system nothing about the order of the texts.
            pool = analysed.filter(split=split).order_by("picture_id", "pk")
            ids, digests = map(np.array, zip(*pool.values_list("pk", "picture_id"), strict=True))
            system.index(loader.pool(system, ids.tolist()))
            for item in items:
                query = Query(item.analysis.title, item.analysis.text)
                if not system.reads(query.text.language):
                    continue
                scores, is_right = system.scores(query), digests == item.picture_id
                order = best_first(scores, is_right)
                yield Illustration(
                    run=run,
                    item=item,
                    pictures=ids[order[: system.parameters.k]].tolist(),
                    rank=int(is_right[order].argmax()) + 1,
                    pool=len(ids),
                )

    def save(self, answers: Sequence[Illustration], fold: int | None) -> None:
        Illustration.objects.bulk_create(answers, ignore_conflicts=True)

    def guesses(self, run: Run) -> Iterator[tuple[str, list[str]]]:
        external_ids = dict(run.dataset.all_items.values_list("pk", "external_id"))
        answers = run.illustrations.filter(item__is_excluded=False).order_by("item__position")
        for item_id, ranked in answers.values_list("item_id", "pictures").iterator():
            yield external_ids[item_id], [external_ids[pk] for pk in ranked]


TAGGING, ILLUSTRATION = TaggingTask(), IllustrationTask()
TASKS: dict[str, RunTask[Any, Any]] = {task.name: task for task in (TAGGING, ILLUSTRATION)}


def task_of(system: SystemClass) -> RunTask[Any, Any]:
    return next(task for task in TASKS.values() if issubclass(system, task.system_base))

"""The steps of a run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from corpus.models import Split
from corpus.pictures import features
from jobs.execution import stop_if_ended
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.images.features import Feature
from picturable.systems.base import HasTopics
from picturable.systems.catalogue import find_system
from picturable.systems.ranker.tagger import Ranker
from tagging.models import Run, Topic, TopicShare
from tagging.runs import hidden_test
from tagging.runs.splits import RunPart, items_of_model, parts_of
from tagging.runs.tasks import TASKS
from tagging.runs.training import Trainer

ITEMS_PER_STEP = 250
WORDS_PER_TOPIC = 20
TOPICS_PER_ITEM = 5
MIN_TOPIC_SHARE = 0.02


def run_of(job: Job) -> Run:
    return Run.objects.get(pk=job.arguments["run"])


def pictures_without_features(job: Job) -> Iterator[list[str]]:
    run = run_of(job)
    items = run.dataset.items.all()
    # A run for only some items looks at their pictures as it comes to them.
    if (run.split or run.limit) and run.training != Run.Training.FOLDS:
        trains = run.training == Run.Training.SPLIT
        items = items.filter(split=Split.TRAIN) if trains else items.none()
    return features.pictures_lacking(items, _features_needed(run))


def compute_features(job: Job, digests: list[str]) -> None:
    features.features_of(digests, _features_needed(run_of(job)))


def _features_needed(run: Run) -> frozenset[Feature]:
    return find_system(run.system).features_for(run.dataset.languages)


def parts_to_train(job: Job) -> list[RunPart]:
    return [part for part in parts_of(run_of(job)) if part["train_on"]]


def train(job: Job, part: RunPart) -> None:
    """Trains a model and leaves it in the store, where the later steps find it."""
    with _timed(job, with_models=True) as trainer:
        trainer.system(part["train_on"])


def batches_to_answer(job: Job) -> Iterator[RunPart]:
    for part in parts_of(run_of(job)):
        for batch in batched(part["tag"], ITEMS_PER_STEP):
            yield part | {"tag": batch}


def answer(job: Job, part: RunPart) -> None:
    with _timed(job) as trainer:
        system = trainer.system(part["train_on"])
        task = TASKS[trainer.run.task]
        task.save(
            list(task.answers(trainer.run, system, trainer.loader, part["tag"])), part["fold"]
        )


def topic_batches(job: Job) -> Iterator[RunPart]:
    """Yields all items in batches, to be described by the topics of the run's first model."""
    run = run_of(job)
    if issubclass(find_system(run.system), HasTopics):
        part = next(parts_of(run))
        item_ids = part["tag"] + part["train_on"]
        for batch in batched(item_ids, ITEMS_PER_STEP):
            yield part | {"tag": batch}


def describe_topics(job: Job, part: RunPart) -> None:
    """Stores topics for people to browse. This step does not count towards the run's time."""
    run = run_of(job)
    trainer = Trainer(run, partial(stop_if_ended, job))
    system = trainer.system(part["train_on"])
    assert isinstance(system, HasTopics)
    if not run.topics.exists():
        topics = enumerate(system.topic_words(WORDS_PER_TOPIC), start=1)
        rows = [Topic(run=run, number=number, words=words) for number, words in topics]
        Topic.objects.bulk_create(rows, ignore_conflicts=True)
    topic_ids = list(run.topics.order_by("number").values_list("pk", flat=True))
    shares = []
    for items, documents in trainer.loader.documents(part["tag"]):
        for item, proportions in zip(items, map(system.topics_of, documents), strict=True):
            shares += [
                TopicShare(topic_id=topic_ids[number], item=item, share=float(proportions[number]))
                for number in np.argsort(-proportions)[:TOPICS_PER_ITEM]
                if proportions[number] >= MIN_TOPIC_SHARE
            ]
    TopicShare.objects.bulk_create(shares, ignore_conflicts=True)


def finish(job: Job, chunk: None) -> None:
    """Records the run's model. If that takes training, it does not count as the run's time."""
    run = run_of(job)
    hidden_test.check_answers(run)
    trainer = Trainer(run, partial(stop_if_ended, job))
    item_ids = items_of_model(run) if run.training in Run.LEARNT_HERE else []
    system = trainer.system(item_ids)
    unread = [language for language in run.dataset.languages if not system.reads(language)]
    model = trainer.new_model(item_ids)
    model.folder = system.folder.name if isinstance(system, Ranker) else ""
    if run.no_answer_reason and not run.outputs.exclude(tags=[]).exists():
        raise Refusal(f"{run.system} tagged no picture. {run.no_answer_reason}")
    textless = run.outputs.filter(item__title="", item__text="", tags=[]).count()
    gaps = {"unread_languages": unread, "textless_count": textless}
    with transaction.atomic():
        unfinished = Run.objects.filter(pk=run.pk, finished_at=None)
        if unfinished.update(finished_at=timezone.now(), **gaps) and item_ids:
            model.save()


@contextmanager
def _timed(job: Job, *, with_models: bool = False) -> Iterator[Trainer]:
    """Adds the block's time to the run's, with the time that cached results once took to make."""
    started = time.perf_counter()
    trainer = Trainer(run_of(job), partial(stop_if_ended, job))
    yield trainer
    seconds = time.perf_counter() - started + trainer.store.saved_on_rankings
    if with_models:
        seconds += sum(trainer.store.saved_on_models.values())
    Run.objects.filter(pk=trainer.run.pk).update(seconds=F("seconds") + seconds)

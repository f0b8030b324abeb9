"""The steps of a run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from django.db.models import F
from django.utils import timezone

from corpus.pictures import features
from jobs.execution import stop_if_ended
from jobs.models import Job
from picturable.batches import batched
from picturable.systems.base import HasTopics, System
from picturable.systems.catalogue import find_system
from picturable.systems.illustrators.base import Illustrator
from tagging.models import Illustration, Output, Run, Topic, TopicShare
from tagging.runs.loading import Runner
from tagging.runs.splits import Part, parts_of

ITEMS_PER_STEP = 250
WORDS_PER_TOPIC = 20
TOPICS_PER_ITEM = 5
LEAST_SHARE = 0.02


def run_of(job: Job) -> Run:
    return Run.objects.get(pk=job.arguments["run"])


def unseen_pictures(job: Job) -> Iterator[list[str]]:
    run = run_of(job)
    return features.lacking(run.dataset, find_system(run.system).looks_at)


def look(job: Job, digests: list[str]) -> None:
    features.features_of(digests, find_system(run_of(job).system).looks_at)


def trainings(job: Job) -> list[Part]:
    return [part for part in parts_of(run_of(job)) if part["train_on"]]


def train(job: Job, part: Part) -> None:
    """Leaves a model in the store, where the later steps will find it."""
    with _timed(job, with_models=True) as runner:
        runner.system(part["train_on"])


def taggings(job: Job) -> Iterator[Part]:
    for part in parts_of(run_of(job)):
        for batch in batched(part["tag"], ITEMS_PER_STEP):
            yield part | {"tag": batch}


def tag(job: Job, part: Part) -> None:
    with _timed(job) as runner:
        system = runner.system(part["train_on"])
        if isinstance(system, Illustrator):
            illustrations = list(runner.illustrations(system, part["tag"]))
            Illustration.objects.bulk_create(illustrations, ignore_conflicts=True)
        elif isinstance(system, System):
            outputs = list(runner.outputs(system, part["tag"]))
            for output in outputs:
                output.fold = part["fold"]
            Output.objects.bulk_create(outputs, ignore_conflicts=True)


def topic_batches(job: Job) -> Iterator[Part]:
    """All items, under the run's first model."""
    run = run_of(job)
    if issubclass(find_system(run.system), HasTopics):
        part = next(parts_of(run))
        for batch in batched(
            part["tag"] + ([] if run.trained_on else part["train_on"]), ITEMS_PER_STEP
        ):
            yield part | {"tag": batch}


def describe_topics(job: Job, part: Part) -> None:
    """This is for people to browse, so it does not count towards the run's time."""
    run = run_of(job)
    runner = Runner(run, partial(stop_if_ended, job))
    system = runner.system(part["train_on"])
    assert isinstance(system, HasTopics)
    if not run.topics.exists():
        topics = enumerate(system.topic_words(WORDS_PER_TOPIC), start=1)
        made = [Topic(run=run, number=number, words=words) for number, words in topics]
        Topic.objects.bulk_create(made, ignore_conflicts=True)
    topic_ids = list(run.topics.order_by("number").values_list("pk", flat=True))
    shares = []
    for items, documents in runner.load(part["tag"]):
        for item, found in zip(items, map(system.topics_of, documents), strict=True):
            shares += [
                TopicShare(topic_id=topic_ids[number], item=item, share=float(found[number]))
                for number in np.argsort(-found)[:TOPICS_PER_ITEM]
                if found[number] >= LEAST_SHARE
            ]
    TopicShare.objects.bulk_create(shares, ignore_conflicts=True)


def finish(job: Job, chunk: None) -> None:
    Run.objects.filter(pk=job.arguments["run"], finished_at=None).update(finished_at=timezone.now())


@contextmanager
def _timed(job: Job, *, with_models: bool = False) -> Iterator[Runner]:
    started, runner = time.perf_counter(), Runner(run_of(job), partial(stop_if_ended, job))
    yield runner
    seconds = time.perf_counter() - started + runner.store.saved_on_rankings
    seconds += sum(runner.store.saved_on_models.values()) if with_models else 0
    Run.objects.filter(pk=runner.run.pk).update(seconds=F("seconds") + seconds)

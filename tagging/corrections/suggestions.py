"""The job that suggests tags for all of a dataset's pictures, and when to run it again."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, TypedDict

from django.db import transaction
from django.db.models import Max
from django.urls import reverse
from django.utils.timezone import now

from accounts.models import User
from common import locks, storage
from corpus.analyses import analysis_stage
from corpus.golds import secrecy
from corpus.models import Dataset
from jobs import lifecycle
from jobs.execution import stop_if_ended
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from jobs.queues import LONG_QUEUE
from picturable.batches import batched
from picturable.errors import NoModel
from picturable.images import siglip
from picturable.images.features import SIGLIP_MODELS
from picturable.systems.auto.keywords.matches import FEATURE
from picturable.systems.auto.tagger import Auto
from picturable.systems.auto.vision import AutoVision
from picturable.systems.catalogue import find_tagger
from picturable.systems.ranker.exported import RANKERS
from picturable.systems.store import fingerprint
from picturable.systems.tagging import DEFAULT_TAG_COUNT, Tagged, Tagger
from tagging.corrections.edits import save_with_corrections
from tagging.corrections.learning import Learner, checked_to_learn_from, system_names
from tagging.models import CorrectedItem, ItemTags, Suggester
from tagging.predict.tags import tagger_for
from tagging.runs.loading import ItemLoader
from tagging.runs.model_storage import DatasetStore

ITEMS_PER_STEP = 100
TAGS_FOR_CERTAINTY = 5
# The tagger learns again after this many corrections, or this share more than it has learnt.
MIN_NEW_CORRECTIONS, MIN_GROWTH = 5, 0.2
BEFORE_RETRYING_SIGHT = timedelta(minutes=15)


class Inputs(TypedDict):
    """What a round of suggestions is made from."""

    systems: list[str]
    items_and_settings: str
    hiding: list[int]
    corrections: int


def inputs_of(suggester: Suggester) -> Inputs:
    dataset, run = suggester.dataset, suggester.run
    items = {"count": dataset.size, **dataset.items.aggregate(last=Max("pk"))}
    source = None if run and run.learnt_withdrawn_answers else suggester.run_id
    settings = source, suggester.vocabulary_id, suggester.is_strict, suggester.blocked
    checked = checked_to_learn_from(dataset)
    systems = [run.system] if run else system_names(checked.count())
    learnt = CorrectedItem.objects.filter(item__in=checked.values("item"))
    return Inputs(
        systems=systems,
        items_and_settings=fingerprint(items, dataset.revision, dataset.analysis_version, settings),
        hiding=_hiding_of(dataset),
        corrections=learnt.count() if len(systems) > 1 else 0,
    )


def _hiding_of(dataset: Dataset) -> list[int]:
    return [dataset.split_revision] if dataset.hides_test else []


def _are_stale(old: Inputs | None, new: Inputs) -> bool:
    if old is None or {**old, "corrections": 0} != {**new, "corrections": 0}:
        return True
    enough = max(MIN_NEW_CORRECTIONS, MIN_GROWTH * old["corrections"])
    return abs(new["corrections"] - old["corrections"]) >= enough


def may_show_hidden_tags(suggester: Suggester, user: User) -> bool:
    """Whether the suggestions were learnt before the items that are now hidden were hidden."""
    dataset, made_from = suggester.dataset, suggester.made_from or {}
    return secrecy.applies(dataset, user) and made_from.get("hiding") != _hiding_of(dataset)


def lacked_sight(dataset: Dataset) -> bool:
    """Whether `auto` stood in for a system that looks at pictures, as it does with no network."""
    made_from = (
        Suggester.objects.filter(dataset=dataset).values_list("made_from", flat=True).first()
    )
    rows = ItemTags.objects.filter(item__in=dataset.items.all(), system=Auto.name)
    return bool(made_from and AutoVision.name in made_from["systems"]) and rows.exists()


def keep_fresh(dataset: Dataset, **job_fields: Any) -> Job | None:
    """Starts a job if the suggestions are stale. Returns that job, or one that is under way."""
    jobs = dataset.jobs.filter(kind=SUGGEST.name)
    suggester = Suggester.objects.filter(dataset=dataset).first()
    if job := jobs.active().first():
        return job
    if suggester is None:
        return None
    inputs, lately = inputs_of(suggester), jobs.filter(created_at__gt=now() - BEFORE_RETRYING_SIGHT)
    if not (
        _are_stale(suggester.made_from, inputs) or (not lately.exists() and lacked_sight(dataset))
    ):
        return None
    with transaction.atomic():
        dataset.lock()
        jobs.filter(state=Job.State.DONE).delete()
        # Until this job ends, some suggestions were made under one hiding and some under another.
        if suggester.made_from and suggester.made_from["hiding"] != inputs["hiding"]:
            Suggester.objects.filter(dataset=dataset).update(made_from=None)
        return jobs.active().first() or lifecycle.start_once(
            SUGGEST,
            dataset.job_subject,
            dict(inputs),
            title=f"Suggest tags for {dataset}",
            result_url=reverse("dataset-tags", args=[dataset.name]),
            queue=LONG_QUEUE,
            **job_fields,
        )


@transaction.atomic
def configure(suggester: Suggester, **job_fields: Any) -> Job | None:
    """Saves new settings, and stops any job that works with the old ones."""
    dataset = suggester.dataset
    dataset.lock()
    stopped, _ = dataset.jobs.filter(kind=SUGGEST.name).exclude(state=Job.State.DONE).delete()
    if stopped:
        suggester.made_from = None
    suggester.save()
    return keep_fresh(dataset, **job_fields)


def _store_of(dataset: Dataset) -> DatasetStore:
    return DatasetStore(dataset, part="suggestions")


def _trained_learner(job: Job, suggester: Suggester) -> Learner:
    dataset, checkpoint = suggester.dataset, partial(stop_if_ended, job)
    names = job.arguments["systems"]
    return Learner(
        dataset, names, suggester.tag_filter, _store_of(dataset), f"job {job.pk}", checkpoint
    )


def _suggester_of(job: Job) -> Suggester:
    return Suggester.objects.get(dataset=Dataset.of_job(job))


def _get_model(job: Job, chunk: None) -> None:
    """The first download takes minutes, so it has a stage of its own."""
    if AutoVision.name in job.arguments["systems"]:
        with suppress(NoModel):
            siglip.load(SIGLIP_MODELS[FEATURE][0])


def _train(job: Job, chunk: None) -> None:
    if not (suggester := _suggester_of(job)).run:
        _trained_learner(job, suggester)


def _batches(job: Job) -> Iterator[list[int]]:
    """The pictures that people have yet to check come first."""
    items = Dataset.of_job(job).items.exclude(analysis=None)
    ids = items.order_by("tagging__is_checked", "position").values_list("pk", flat=True)
    return batched(ids, ITEMS_PER_STEP)


def _suggest(job: Job, item_ids: list[int]) -> None:
    suggester = _suggester_of(job)
    run = suggester.run
    if run and not (run.system in RANKERS and hasattr(run, "model")):
        rows = list(_rows_from_run(suggester, item_ids))
    else:
        tagger, loader = _tagger_of(job, suggester)
        rows = [
            _row(item.pk, tagger.tag(document))
            for items, documents in loader.documents(item_ids)
            for item, document in zip(items, documents, strict=True)
        ]
    with transaction.atomic():
        suggester.dataset.lock()
        stop_if_ended(job)
        save_with_corrections(rows)


def _tagger_of(job: Job, suggester: Suggester) -> tuple[Tagger, ItemLoader]:
    """A ranker's model also tags the pictures that it learnt from, which its run leaves out."""
    if run := suggester.run:
        tagger = tagger_for(str(run.pk), run.dataset, tag_filter=suggester.tag_filter)
        return tagger, ItemLoader(
            find_tagger(run.system), {}, partial(stop_if_ended, job), has_stand_in=True
        )
    learner = _trained_learner(job, suggester)
    return learner.tagger, learner.loader


def _rows_from_run(suggester: Suggester, item_ids: list[int]) -> Iterator[ItemTags]:
    run, tag_filter = suggester.run, suggester.tag_filter
    assert run is not None
    stored = [] if run.learnt_withdrawn_answers else run.outputs.filter(item__in=item_ids)
    outputs = {output.item_id: output for output in stored}
    items = suggester.dataset.all_items.filter(pk__in=item_ids)
    for pk, language in items.values_list("pk", "language"):
        tags = outputs[pk].suggestions() if pk in outputs else []
        yield _row(pk, Tagged(run.system, tag_filter.apply(tags, language, DEFAULT_TAG_COUNT)))


def _row(item_id: int, tagged: Tagged) -> ItemTags:
    best = tagged.tags[:TAGS_FOR_CERTAINTY]
    certainty = sum(tag.confidence or 0 for tag in best) / TAGS_FOR_CERTAINTY
    return ItemTags(
        item_id=item_id, system=tagged.system, suggestions=tagged.tags, certainty=certainty
    )


def _finish(job: Job, chunk: None) -> None:
    dataset = Dataset.of_job(job)
    with locks.stored_files():
        storage.delete_folder(_store_of(dataset).stored_name)
    with transaction.atomic():
        dataset.lock()
        stop_if_ended(job)
        Suggester.objects.filter(dataset=dataset).update(made_from=job.arguments)


SUGGEST = JobKind(
    "suggestions",
    (
        analysis_stage(weight=4),
        Stage("model", "Getting the model that sees pictures", _get_model),
        Stage("train", "Learning from the corrections", _train, weight=20),
        Stage("suggest", "Suggesting tags", _suggest, _batches, weight=75),
        Stage("finish", "Finishing", _finish),
    ),
    blocks_changes=False,
)

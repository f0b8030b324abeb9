"""The job that suggests tags for a dataset's pictures."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, TypedDict

from django.db import transaction
from django.db.models import Q

from common import locks, storage
from corpus.analyses import analysis_stage
from corpus.models import Dataset, Item
from corpus.pictures.features import features_of, pictures_lacking
from jobs.execution import stop_if_ended
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import NoModel, Refusal
from picturable.images import siglip
from picturable.images.features import SIGLIP_MODELS
from picturable.systems.auto.keywords.matches import FEATURE, things_seen
from picturable.systems.auto.tagger import Auto
from picturable.systems.auto.vision import AutoVision
from picturable.systems.base import Document
from picturable.systems.catalogue import find_tagger
from picturable.systems.ranker import owners
from picturable.systems.ranker.exported import RANKERS
from picturable.systems.tagging import DEFAULT_TAG_COUNT, Tagged, Tagger, default_systems
from tagging.corrections import learning
from tagging.corrections.rows import replay
from tagging.models import ItemTags, Run, Suggester
from tagging.predict.tags import ready, tagger_for
from tagging.runs.loading import ItemLoader
from tagging.runs.model_storage import DatasetStore

ITEMS_PER_STEP = 100
TAGS_FOR_CERTAINTY = 5


class Round(TypedDict):
    """What a round of suggestions is made from. These are its job's arguments."""

    systems: list[str]
    """The tagger, after the ranker that it stands in for if there is enough to learn from."""
    settings: str
    hiding: list[int]
    lessons: int
    items: str
    model: str
    """The name of what is learnt. A round for new pictures alone keeps the last one's."""
    scope: Literal["all", "unchecked", "new"]


def _suggester_of(job: Job) -> Suggester:
    return Suggester.objects.get(dataset=Dataset.of_job(job))


def _store_of(dataset: Dataset) -> DatasetStore:
    return DatasetStore(dataset, part="suggestions")


def _get_model(job: Job, chunk: None) -> None:
    """The first download takes minutes, so it has a stage of its own."""
    if AutoVision.name in job.arguments["systems"]:
        with suppress(NoModel):
            siglip.load(SIGLIP_MODELS[FEATURE][0])


def _items_to_look_at(job: Job) -> Iterator[list[str]]:
    """Learning is one step, so the pictures' vectors are computed beforehand, on all cores."""
    if AutoVision.name not in job.arguments["systems"]:
        return iter([])
    return pictures_lacking(Dataset.of_job(job).items.all(), [FEATURE])


def _look(job: Job, digests: list[str]) -> None:
    with suppress(NoModel):
        features_of(digests, [FEATURE])


def _train(job: Job, chunk: None) -> None:
    suggester = _suggester_of(job)
    store = _store_of(suggester.dataset)
    # A picture that is set aside gets suggestions under the new settings when it comes back.
    if job.arguments["scope"] == "all":
        rows = ItemTags.objects.filter(item__dataset=suggester.dataset)
        rows.filter(Q(item__is_retired=True) | Q(item__is_excluded=True)).delete()
    if store.stored_model(job.arguments["model"]) is None:
        with locks.stored_files():
            storage.delete_folder(store.stored_name)
        _learnt(job, suggester)


def _learnt(job: Job, suggester: Suggester) -> Path | None:
    dataset, ranker = suggester.dataset, RANKERS.get(job.arguments["systems"][0])
    if ranker and not suggester.run:
        with suppress(NoModel):
            learn = partial(learning.learn, dataset, ranker, checkpoint=partial(stop_if_ended, job))
            return _store_of(dataset).model(job.arguments["model"], learn)
    return None


def _batches(job: Job) -> Iterator[list[int]]:
    """The pictures that people have yet to check come first."""
    is_new = Q(tagging=None)
    scopes = {"all": Q(), "unchecked": is_new | Q(tagging__is_checked=False), "new": is_new}
    items = Dataset.of_job(job).items.filter(scopes[job.arguments["scope"]])
    ids = items.exclude(analysis=None).order_by("tagging__is_checked", "position")
    return batched(ids.values_list("pk", flat=True), ITEMS_PER_STEP)


def _suggest(job: Job, item_ids: list[int]) -> None:
    suggester, checkpoint = _suggester_of(job), partial(stop_if_ended, job)
    tagger, of_run = _tagger_of(job, suggester), _answers_of_run(suggester, item_ids)
    loader = ItemLoader(default_systems()[0], {}, checkpoint, has_stand_in=True)
    rows = [
        _row(item, document, of_run.get(item.pk) or _tagged(tagger, document))
        for items, documents in loader.documents(item_ids)
        for item, document in zip(items, documents, strict=True)
    ]
    with transaction.atomic():
        suggester.dataset.lock()
        stop_if_ended(job)
        replay(suggester.dataset, rows)


def _tagger_of(job: Job, suggester: Suggester) -> Tagger:
    """With a run, this tags the pictures that the run left out, and those added since."""
    run, tag_filter = suggester.run, suggester.tag_filter
    if run is None:
        folder = _learnt(job, suggester)
        return Tagger(owners.source_in(folder) if folder else None, {}, tag_filter)
    model = run.applied_model or getattr(run, "model", None)
    if model and run.system in RANKERS:
        return tagger_for(str(model.pk), model.run.dataset, tag_filter=tag_filter, is_named=False)
    if run.training == Run.Training.NONE and _is_free_to_run(run):
        settings = run.parameters | {"k": DEFAULT_TAG_COUNT}
        return tagger_for(run.system, None, settings, tag_filter, is_named=False)
    return Tagger(None, {}, tag_filter)


def _is_free_to_run(run: Run) -> bool:
    return run.system in ready() and not find_tagger(run.system).may_cost_money


def _answers_of_run(suggester: Suggester, item_ids: list[int]) -> dict[int, Tagged]:
    """A ranker's own model tags afresh, as it gives reasons, which its run did not store."""
    run = suggester.run
    if run is None or (run.system in RANKERS and hasattr(run, "model")):
        return {}
    if run.learnt_withdrawn_answers:
        return dict.fromkeys(item_ids, Tagged(run.system, []))
    outputs = run.outputs.filter(item__in=item_ids).exclude(item__text="", tags=[])
    allowed = partial(suggester.tag_filter.apply, k=DEFAULT_TAG_COUNT)
    return {
        output.item_id: Tagged(run.system, allowed(output.suggestions(), output.item.language))
        for output in outputs.select_related("item")
    }


def _tagged(tagger: Tagger, document: Document) -> Tagged:
    """A picture with no text gets no tags from a tagger that cannot see."""
    try:
        return tagger.tag(document)
    except Refusal:
        if document.title_and_text:
            raise
        return Tagged((AutoVision if FEATURE in document.stored_features else Auto).name, [])


def _row(item: Item, document: Document, tagged: Tagged) -> ItemTags:
    best = tagged.tags[:TAGS_FOR_CERTAINTY]
    return ItemTags(
        item=item,
        system=tagged.system,
        suggestions=tagged.tags,
        seen=things_seen(document),
        certainty=sum(tag.confidence or 0 for tag in best) / TAGS_FOR_CERTAINTY,
    )


def _finish(job: Job, chunk: None) -> None:
    suggester = _suggester_of(job)
    folder = _learnt(job, suggester)
    trial = str(owners.trial_in(folder)) if folder else ""
    with transaction.atomic():
        suggester.dataset.lock()
        stop_if_ended(job)
        Suggester.objects.filter(pk=suggester.pk).update(made_from=job.arguments, trial=trial)


SUGGEST = JobKind(
    "suggestions",
    (
        analysis_stage(weight=4),
        Stage("model", "Getting the model that sees pictures", _get_model),
        Stage("look", "Looking at the pictures", _look, _items_to_look_at, weight=35),
        Stage("train", "Learning from your keywords", _train, weight=20),
        Stage("suggest", "Suggesting tags", _suggest, _batches, weight=40),
        Stage("finish", "Finishing", _finish),
    ),
    blocks_changes=False,
)

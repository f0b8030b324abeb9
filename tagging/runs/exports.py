"""A run's answers as files, and its model as a folder."""

import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from django.db.models import Q

from corpus.pictures import files as picture_files
from knowledge.models import Knowledge
from knowledge.stored import tag_filter_of
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.formats.csv_files import csv_lines
from picturable.systems.catalogue import find_system
from picturable.systems.ranker.manifest import Manifest
from picturable.systems.ranker.tagger import Ranker
from tagging.corrections.history import corrections_by_item, tag_filter_for
from tagging.models import Run, TrainedModel
from tagging.runs.tasks import TASKS
from tagging.runs.training import Trainer
from tagging.sidecars import Suggested, zip_of_sidecars


def exported_outputs(run: Run) -> Iterator[dict[str, Any]]:
    run.check_none_withdrew()
    task = TASKS[run.task]
    return ({"id": item, f"{task.guess_name}s": guesses} for item, guesses in task.guesses(run))


def exported_csv(run: Run) -> Iterator[str]:
    """Yields CSV with a row for each guess, in the form that `picturable submit` reads."""
    run.check_none_withdrew()
    task = TASKS[run.task]
    rows = (
        (external_id, rank, guess)
        for external_id, guesses in task.guesses(run)
        for rank, guess in enumerate(guesses, start=1)
    )
    return csv_lines(chain([("id", "rank", task.guess_name)], rows))


def exported_sidecars(run: Run) -> Iterator[bytes]:
    """Yields a zip of the pictures with sidecars of the run's tags, as people corrected them."""
    run.check_none_withdrew()
    if run.illustrates:
        raise Refusal(f"{run.system} chooses pictures, and has no tags to export.")
    # A run has no output for an item that it trained on, but that item may have corrections.
    wanted = Q(pk__in=run.outputs.values("item")) | Q(tagging__is_checked=True)
    items = run.dataset.items.filter(wanted).select_related("picture", "metadata")
    picture_files.check_stored(items, "original")

    def suggested() -> Iterator[Suggested]:
        for batch in batched(items.iterator(200), 200):
            ids = [item.pk for item in batch]
            outputs = {output.item_id: output for output in run.outputs.filter(item__in=ids)}
            corrections = corrections_by_item(run.dataset, ids)
            for item in batch:
                tags = outputs[item.pk].suggestions() if item.pk in outputs else []
                yield Suggested(item, run.system, tags, corrections[item.pk])

    vocabulary = run.knowledge_sources().filter(kind=Knowledge.Kind.VOCABULARY).first()
    tag_filter = tag_filter_of(vocabulary) if vocabulary else tag_filter_for(run.dataset)
    return zip_of_sidecars(run.dataset, suggested(), tag_filter, with_pictures=True)


def export_model(model: TrainedModel, target: Path) -> None:
    """Writes a model to a folder that `picturable.tag` can load."""
    if not issubclass(find_system(model.run.system), Ranker):
        raise Refusal("Only the model of ranker or ranker-vision can be exported.")
    system = Trainer(model.run).with_model(model)
    assert isinstance(system, Ranker)
    try:
        shutil.copytree(system.folder, target)
        Manifest.load(target)._replace(settings=model.run.parameters).save(target)
    except OSError as error:
        raise Refusal(f"Cannot write {target}: {error.strerror}.") from None

"""A run's answers as files, and its model as a folder."""

import shutil
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from corpus.pictures import files as picture_files
from picturable.errors import Refusal
from picturable.formats import xmp, zips
from picturable.formats.csv_files import csv_lines
from picturable.systems.catalogue import find_system
from picturable.systems.ranker.tagger import Ranker
from tagging.models import Run
from tagging.runs.splits import training_items
from tagging.runs.tasks import TASKS
from tagging.runs.training import Trainer


def exported_outputs(run: Run) -> Iterator[dict[str, Any]]:
    task = TASKS[run.task]
    for external_id, guesses in task.guesses(run):
        yield {"id": external_id, f"{task.guess_name}s": guesses}


def exported_csv(run: Run) -> Iterator[str]:
    """Yields CSV with a row for each guess, in the form that `picturable submit` reads."""
    task = TASKS[run.task]
    rows = (
        (external_id, rank, guess)
        for external_id, guesses in task.guesses(run)
        for rank, guess in enumerate(guesses, start=1)
    )
    return csv_lines(chain([("id", "rank", task.guess_name)], rows))


def exported_sidecars(run: Run) -> Iterator[bytes]:
    """Yields a zip of the pictures under their imported paths, each with an .xmp file of tags."""
    if run.illustrates:
        raise Refusal(f"{run.system} chooses pictures, and has no tags to export.")

    def files() -> Iterator[tuple[str, Iterable[bytes]]]:
        taken: set[str] = set()
        outputs = run.outputs.filter(item__is_excluded=False).select_related("item__picture")
        for output in outputs.order_by("item__position").iterator(200):
            item, picture = output.item, output.item.picture
            path = xmp.safe_path(item.file_name or item.external_id, picture.extension, taken)
            yield path, picture_files.contents(picture.file_name("original"))
            yield f"{path}.xmp", [xmp.xmp(output.tags).encode()]

    return zips.stream_zip(files())


def export_model(run: Run, target: Path) -> None:
    """Writes the run's model to a folder that `picturable.tag` can load.

    A cross-validated run has no single model, so a model is trained as if for another dataset.
    """
    if not issubclass(find_system(run.system), Ranker) or run.training not in Run.LEARNT_HERE:
        raise Refusal(
            "Only the model of ranker or ranker-vision can be exported, from its own dataset."
        )
    train_ids = training_items(run.dataset, run).values_list("pk", flat=True)
    system = Trainer(run).system(list(train_ids))
    assert isinstance(system, Ranker)
    try:
        shutil.copytree(system.folder, target)
    except OSError as error:
        raise Refusal(f"Cannot write {target}: {error.strerror}.") from None

"""Learning from the keywords and corrections that a folder's pictures already have."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from jobs.runners import Runner
from picturable.batches import batched
from picturable.errors import NoModel, Refusal, Rejection
from picturable.formats.datasets.entries import Photo
from picturable.formats.datasets.trees import Folder
from picturable.formats.photos.records import Keywords, metadata_of
from picturable.systems.ranker import owners
from picturable.systems.ranker.owners import Lesson
from tagging.corrections.learning import with_synonyms
from tagging.predict.folders import PHOTOS_PER_BATCH, Request, read_documents


def learn_from(folder: Path, photos: Sequence[Photo], request: Request, model: Path) -> str:
    """Fills the folder `model`, and returns what to tell the user."""
    runner = Runner()
    found = runner.map(partial(_with_lessons, folder, request), _batches(photos), "Reading")
    chosen = owners.sample_of([photo for batch in found for photo in batch])
    if len(chosen) < owners.MIN_LESSONS:
        return (
            f"It takes {owners.MIN_LESSONS} pictures with keywords or corrections to learn, and "
            f"the folder has {len(chosen)}. So it goes without."
        )
    try:
        batches = runner.map(partial(_lessons, folder, request), _batches(chosen), "Learning")
        owners.learn(owners.ranker_class(), [one for batch in batches for one in batch], model)
    except NoModel as error:
        return f"{error} Nothing was learnt."
    return str(owners.trial_in(model))


def _batches(photos: Sequence[Photo]) -> list[list[Photo]]:
    return list(batched(photos, PHOTOS_PER_BATCH))


def _with_lessons(folder: Path, request: Request, photos: list[Photo]) -> list[Photo]:
    tree, chosen = Folder(folder), []
    for photo in photos:
        # The tagging reports a picture that cannot be read.
        with suppress(Refusal):
            keywords = Keywords.in_files(metadata_of(tree, photo, request.encoding)[0])
            if keywords.chosen or keywords.deleted or request.verdicts_on(tree, photo).is_reviewed:
                chosen.append(photo)
    return chosen


def _lessons(folder: Path, request: Request, photos: list[Photo]) -> list[Lesson]:
    tree, tag_filter, lessons = Folder(folder), request.tagger().tag_filter, []
    for photo, read in zip(photos, read_documents(tree, photos, request), strict=True):
        if isinstance(read, Rejection):
            continue
        contents, document = read
        try:
            verdicts, kinds = request.verdicts_on(tree, photo), owners.ranker_class().looks_at
            seen = {kind: document.features(kind) for kind in kinds}
        except NoModel:
            raise
        except Refusal:
            continue
        keywords, document = contents.keywords, replace(document, stored_features=seen)
        is_reviewed = bool(keywords.deleted or keywords.checked or verdicts.is_reviewed)
        # Whoever has deleted one of Picturable's keywords has let the others pass.
        tags = verdicts.corrected([*keywords.checked, *(keywords.unchecked if is_reviewed else ())])
        own = [name for name in keywords.chosen if name not in keywords.checked]
        votes = with_synonyms([*own, *tags], document, tag_filter)
        lessons.append(Lesson(document, votes, is_reviewed))
    return lessons

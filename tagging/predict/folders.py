"""Tagging the pictures of a plain folder, on all cores, without importing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from PIL.Image import Image

from corpus.models import Dataset
from jobs.pools import mapped_on_all_cores
from knowledge.stored import find_vocabulary, open_knowledge
from picturable.batches import batched
from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Options, Photo
from picturable.formats.datasets.trees import Folder
from picturable.formats.knowledge.vocabularies import read_vocabulary_file
from picturable.formats.photos.marks import Mark
from picturable.formats.photos.records import WHERE_TEXT_IS, PhotoContents, picture_in, read_photo
from picturable.images import decoding
from picturable.systems.auto.keywords.matches import FEATURE, best_sense
from picturable.systems.base import Document
from picturable.systems.catalogue import find_tagger
from picturable.systems.documents import documents_of
from picturable.systems.ranker import owners
from picturable.systems.tag_filter import TagFilter
from picturable.systems.tagging import Tagged, Tagger
from picturable.text.indexes.vocabulary import Vocabulary
from picturable.text.keys import Key
from tagging.corrections.rejections import Verdicts
from tagging.marks import marks_for
from tagging.predict.tags import tagger_for

PHOTOS_PER_BATCH = 32


@dataclass(frozen=True)
class Request:
    """The options of `picturable tag`, in a form that can be sent to another process."""

    system: str | None
    dataset: str | None
    settings: tuple[tuple[str, str], ...]
    vocabulary: str | None
    is_strict: bool
    blocked: frozenset[str]
    language: str
    encoding: str
    has_verdicts: bool = False
    """Whether people may have rejected tags for these pictures, in some dataset."""
    learnt: Path | None = None
    """The folder of what `--learn` has learnt."""

    def tagger(self) -> Tagger:
        dataset = Dataset.named(self.dataset) if self.dataset else None
        tag_filter = TagFilter(self._vocabulary(), self.is_strict, self.blocked)
        if self.learnt:
            return Tagger(owners.source_in(self.learnt), dict(self.settings), tag_filter)
        return tagger_for(self.system, dataset, dict(self.settings), tag_filter)

    def verdicts_on(self, tree: Folder, photo: Photo) -> Verdicts:
        if not self.has_verdicts:
            return Verdicts()
        return Verdicts(decoding.digest_of_pixels(picture_in(tree, photo.picture)))

    def _vocabulary(self) -> Vocabulary | None:
        if not self.vocabulary:
            return None
        path = Path(self.vocabulary)
        if path.exists() or "/" in self.vocabulary:
            return Vocabulary(read_vocabulary_file(path, self.encoding))
        added: Vocabulary = open_knowledge(find_vocabulary(self.vocabulary))
        return added


class TaggedPhoto(NamedTuple):
    photo: Photo
    tagged: Tagged
    marks: list[Mark]
    key: Key


def tag_photos(
    folder: Path, photos: Sequence[Photo], request: Request
) -> Iterator[TaggedPhoto | Rejection]:
    """Yields a result for each photo, in order."""
    batches = list(batched(photos, PHOTOS_PER_BATCH))
    try:
        tagger = _tagger_for(request)
        if request.language:
            tagger.tag_filter.terms(request.language)
        for results in mapped_on_all_cores(partial(_tag_batch, folder, request), batches):
            yield from results
    finally:
        _tagger_for.cache_clear()


@lru_cache(maxsize=1)
def _tagger_for(request: Request) -> Tagger:
    return request.tagger()


def _tag_batch(
    folder: Path, request: Request, photos: list[Photo]
) -> list[TaggedPhoto | Rejection]:
    tree, tagger, results = Folder(folder), _tagger_for(request), list[TaggedPhoto | Rejection]()
    for photo, read in zip(photos, read_documents(tree, photos, request), strict=True):
        if isinstance(read, Rejection):
            results.append(read)
            continue
        contents, document = read
        try:
            verdicts = request.verdicts_on(tree, photo)
            results.append(tag_photo(photo, document, contents, tagger, verdicts))
        except Refusal as refusal:
            advice = [] if contents.record.text else [WHERE_TEXT_IS]
            reason = " ".join([*contents.faults, str(refusal), *advice])
            results.append(Rejection(photo.where, reason))
    return results


def read_documents(
    tree: Folder, photos: Sequence[Photo], request: Request
) -> list[tuple[PhotoContents, Document] | Rejection]:
    results: dict[int, tuple[PhotoContents, Document] | Rejection] = {}
    read: dict[int, PhotoContents] = {}
    for index, photo in enumerate(photos):
        try:
            read[index] = read_photo(tree, photo, Options(encoding=request.encoding))
        except Refusal as refusal:
            results[index] = Rejection.of(photo.where, refusal)
    records = [contents.all_texts for contents in read.values()]
    pictures = [partial(_picture, tree.root, record.image) for record in records]
    documents = documents_of(records, pictures, request.language)
    results |= {index: (read[index], one) for index, one in zip(read, documents, strict=True)}
    return [results[index] for index in range(len(photos))]


def tag_photo(
    photo: Photo, document: Document, contents: PhotoContents, tagger: Tagger, verdicts: Verdicts
) -> TaggedPhoto:
    """Leaves out the tags that people have rejected, and spells the others as the owner does."""
    tagged, tag_filter, key = tagger.tag(document), tagger.tag_filter, document.key
    spellings = {} if tag_filter.vocabulary else key.distinct(contents.keywords.chosen)
    deleted = key.distinct(contents.keywords.deleted)
    allowed = verdicts.allowed([tag.text for tag in tagged.tags], contents.keywords)
    tags = [
        tag._replace(text=spellings.get(key(tag.text), tag.text))
        for tag in tagged.tags
        if tag.text in allowed and key(tag.text) not in deleted
    ]
    # Whoever asked for a tagger of texts must not be made to download the model that sees.
    has_looked = FEATURE in find_tagger(tagged.system).looks_at
    marks = marks_for(
        [tag.text for tag in tags],
        tags,
        tagged.system,
        tag_filter=tag_filter,
        language=document.language,
        caption=contents.own_caption,
        choose=partial(best_sense, document) if has_looked else None,
    )
    return TaggedPhoto(photo, tagged._replace(tags=tags), marks, key)


def _picture(folder: Path, path: str) -> Image:
    return decoding.decode(picture_in(Folder(folder), path))

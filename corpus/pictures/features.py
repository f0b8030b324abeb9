"""Visual features in the database: computed once for each picture, and then shared."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import starmap
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray
from PIL.Image import Image

from corpus.models import Item, Picture, PictureFeatures, TextVector
from corpus.pictures import files as picture_files
from picturable.batches import batched
from picturable.images import siglip
from picturable.images.features import Feature

PICTURES_PER_STEP = 50
PICTURES_PER_BATCH = 16
MAX_SIDE_PIXELS = 1600


def pictures_lacking(items: QuerySet[Item], kinds: Collection[Feature]) -> Iterator[list[str]]:
    """Returns digests of the pictures that lack any of `kinds`, a few seconds' work per chunk."""
    digests: set[str] = set()
    for kind in kinds:
        lacking = items.exclude(picture__features__kind=kind)
        digests.update(lacking.values_list("picture_id", flat=True))
    return batched(sorted(digests), PICTURES_PER_STEP)


def features_of(
    digests: Iterable[str], kinds: Collection[Feature]
) -> dict[str, dict[Feature, NDArray[Any]]]:
    """Returns features by picture digest and kind. Missing features are computed and stored."""
    digests = set(digests)
    features: dict[str, dict[Feature, NDArray[Any]]] = defaultdict(dict)
    for row in PictureFeatures.objects.filter(picture__in=digests, kind__in=kinds):
        features[row.picture_id][Feature(row.kind)] = np.load(io.BytesIO(row.array))
    incomplete = [digest for digest in digests if len(features[digest]) < len(kinds)]
    for batch in batched(Picture.objects.filter(pk__in=incomplete), PICTURES_PER_BATCH):
        pixels = {picture.pk: _shrunk(picture_files.load(picture)) for picture in batch}
        new_rows = []
        for kind in kinds:
            lacking = [digest for digest in pixels if kind not in features[digest]]
            arrays = kind.extract_all([pixels[digest] for digest in lacking])
            for digest, array in zip(lacking, arrays, strict=True):
                features[digest][kind] = array
                new_rows.append(
                    PictureFeatures(picture_id=digest, kind=kind, array=_npy_bytes(array))
                )
        PictureFeatures.objects.bulk_create(new_rows, ignore_conflicts=True)
    return features


def text_vectors(
    texts: Sequence[str], model: str = siglip.MODEL, checkpoint: Callable[[], None] = lambda: None
) -> siglip.Vectors:
    """Returns the texts' SigLIP embeddings. Each is computed once for the whole installation."""
    encoder = f"{model} {siglip.MERGES}"
    digest_of = {text: hashlib.sha256(f"{encoder} {text}".encode()).hexdigest() for text in texts}
    stored = {
        digest: row.array for digest, row in TextVector.objects.in_bulk(digest_of.values()).items()
    }
    for batch in batched(
        (text for text in digest_of if digest_of[text] not in stored), siglip.BATCH_SIZE
    ):
        checkpoint()
        vectors = zip(batch, siglip.text_vectors(batch, model), strict=True)
        computed = {digest_of[text]: vector.tobytes() for text, vector in vectors}
        TextVector.objects.bulk_create(starmap(TextVector, computed.items()), ignore_conflicts=True)
        stored.update(computed)
    joined = b"".join(stored[digest_of[text]] for text in texts)
    return np.frombuffer(joined, np.float32).reshape(-1, siglip.DIMENSIONS)


def _shrunk(picture: Image) -> Image:
    """Shrinks a picture in place, because a batch of large photographs would fill the memory.

    No feature uses more detail than the shrunk picture has.
    """
    picture.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
    return picture


def _npy_bytes(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()

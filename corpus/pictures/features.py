"""Visual features in the database: computed once for each picture, and then shared."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from corpus.models import Dataset, Picture, PictureFeatures, TextVector
from corpus.pictures import files as picture_files
from picturable.batches import batched
from picturable.images import siglip
from picturable.images.features import Feature

PICTURES_PER_STEP = 50
PICTURES_PER_BATCH = 16
LONGEST_SIDE = 1600


def pictures_lacking(dataset: Dataset, kinds: Collection[Feature]) -> Iterator[list[str]]:
    """The dataset's pictures that lack one of the kinds, in chunks of a few seconds' work."""
    digests: set[str] = set()
    for kind in kinds:
        items = dataset.items.exclude(picture__features__kind=kind)
        digests.update(items.values_list("picture_id", flat=True))
    return batched(sorted(digests), PICTURES_PER_STEP)


def features_of(
    digests: Iterable[str], kinds: Collection[Feature]
) -> dict[str, dict[Feature, NDArray[Any]]]:
    """By picture and kind. What is not stored yet is computed now."""
    digests = set(digests)
    found: dict[str, dict[Feature, NDArray[Any]]] = defaultdict(dict)
    for row in PictureFeatures.objects.filter(picture__in=digests, kind__in=kinds):
        found[row.picture_id][Feature(row.kind)] = np.load(io.BytesIO(row.array))
    incomplete = [digest for digest in digests if len(found[digest]) < len(kinds)]
    for batch in batched(Picture.objects.filter(pk__in=incomplete), PICTURES_PER_BATCH):
        pixels = {picture.pk: _shrunk(picture_files.load(picture)) for picture in batch}
        made = []
        for kind in kinds:
            wanted = [digest for digest in pixels if kind not in found[digest]]
            arrays = kind.extract_all([pixels[digest] for digest in wanted])
            for digest, array in zip(wanted, arrays, strict=True):
                found[digest][kind] = array
                made.append(PictureFeatures(picture_id=digest, kind=kind, array=_saved(array)))
        PictureFeatures.objects.bulk_create(made, ignore_conflicts=True)
    return found


def text_vectors(
    texts: Sequence[str], checkpoint: Callable[[], None] = lambda: None
) -> siglip.Vectors:
    """Those of `siglip`, each computed once for the whole installation."""
    name_of = {
        text: hashlib.sha256(f"{siglip.MODEL} {text}".encode()).hexdigest() for text in texts
    }
    stored = {name: row.array for name, row in TextVector.objects.in_bulk(name_of.values()).items()}
    for batch in batched(
        (text for text in name_of if name_of[text] not in stored), siglip.BATCH_SIZE
    ):
        checkpoint()
        vectors = zip(batch, siglip.text_vectors(batch), strict=True)
        made = {name_of[text]: vector.tobytes() for text, vector in vectors}
        TextVector.objects.bulk_create(starmap(TextVector, made.items()), ignore_conflicts=True)
        stored.update(made)
    joined = b"".join(stored[name_of[text]] for text in texts)
    return np.frombuffer(joined, np.float32).reshape(-1, siglip.DIMENSIONS)


def _shrunk(picture: Image) -> Image:
    """No feature looks closer than this, and a batch of large photographs would fill the memory."""
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture


def _saved(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()

"""Pictures as bags of visual terms: SIFT descriptors, quantised by k-means.

See Feng and Lapata 2010, section 4.
"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray
from pydantic import Field

from picturable.images.features import Feature
from picturable.systems.base import Setup, Training
from picturable.systems.store import fingerprint
from picturable.systems.topic_models.sizes import Size, scaled
from picturable.systems.topic_models.words import Floats

MAX_POINTS = 300_000
BATCH_SIZE = 4096
BATCHES = 100

VisualTermCount = Annotated[
    Size, Field(description="Clusters of SIFT points. With auto, as for the topics.")
]


class VisualTerms(NamedTuple):
    name: str
    centres: Floats
    pictures: scipy.sparse.csr_array
    """The counts of visual terms, with a row for each training item."""

    @classmethod
    def of(
        cls,
        training: Training,
        size: int | Literal["auto"],
        in_the_paper: int,
        seed: int,
        setup: Setup,
    ) -> Self:
        def build(folder: Path) -> None:
            pictures = [example.document.features(Feature.SIFT) for example in training.examples()]
            centres = _cluster(pictures, scaled(size, in_the_paper, len(pictures)), seed, setup)
            counts = np.zeros((len(pictures), len(centres)), np.float32)
            for row, descriptors in zip(counts, pictures, strict=True):
                row[:] = _quantise(descriptors, centres)
            np.save(folder / "centres.npy", centres)
            scipy.sparse.save_npz(folder / "pictures.npz", scipy.sparse.csr_array(counts))

        wanted = [size, in_the_paper] if size == "auto" else size
        name = f"visual-terms-{fingerprint(training.items, wanted, seed)}"
        folder = setup.store.model(name, build)
        pictures = scipy.sparse.csr_array(scipy.sparse.load_npz(folder / "pictures.npz"))
        return cls(name, np.load(folder / "centres.npy"), pictures)

    def counts(self, descriptors: NDArray[np.uint8]) -> Floats:
        return _quantise(descriptors, self.centres)


def _cluster(pictures: list[NDArray[np.uint8]], count: int, seed: int, setup: Setup) -> Floats:
    from sklearn.cluster import MiniBatchKMeans

    if not any(map(len, pictures)):
        return np.empty((0, 0), np.float32)
    random = np.random.default_rng(seed)
    points = np.unique(random.permutation(np.concatenate(pictures))[:MAX_POINTS], axis=0)
    count = min(count, len(points))
    clusters = MiniBatchKMeans(count, init="random", random_state=seed, compute_labels=False)
    for _ in range(BATCHES):
        setup.checkpoint()
        batch = random.choice(len(points), min(max(BATCH_SIZE, count), len(points)), replace=False)
        clusters.partial_fit(points[batch].astype(np.float32))
    return np.asarray(clusters.cluster_centers_)


def _quantise(descriptors: NDArray[np.uint8], centres: Floats) -> Floats:
    if not len(centres):
        return np.zeros(0, np.float32)
    closeness = descriptors.astype(np.float32) @ centres.T
    closeness -= np.einsum("ij,ij->i", centres, centres) / 2
    return np.bincount(closeness.argmax(axis=1), minlength=len(centres)).astype(np.float32)

"""The training pictures' grid features, in units of their standard deviations."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from picturable.images.features import Feature
from picturable.systems.base import Document, Training
from picturable.systems.store import Store
from picturable.systems.topic_models.words import Floats

# Less spread than this is rounding, which scaling must not blow up.
NOISE = 1e-3
RGB_MEANS = [0, 2, 4]


class Regions(NamedTuple):
    pictures: Floats
    """Training items by regions by features."""
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, training: Training, store: Store) -> Self:
        def build(folder: Path) -> None:
            raw = np.array([each.document.features(Feature.GRID) for each in training.examples()])
            rows = raw.reshape(-1, raw.shape[-1]).astype(np.float64)
            mean, spread = rows.mean(axis=0), np.maximum(rows.std(axis=0), NOISE)
            scaled = ((raw - mean) / spread).astype(np.float32)
            np.savez(folder / "regions.npz", pictures=scaled, mean=mean, spread=spread)

        return cls(**np.load(store.model(f"regions-{training.items}", build) / "regions.npz"))

    def scaled(self, document: Document) -> Floats | None:
        """None for a picture of one flat shade of grey, which says nothing."""
        raw = document.features(Feature.GRID)
        if np.ptp(raw, axis=0).max() < NOISE and np.ptp(raw[:, RGB_MEANS]) < NOISE:
            return None
        return np.asarray((raw - self.mean) / self.spread, np.float32)

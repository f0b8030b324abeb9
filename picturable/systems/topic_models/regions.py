"""The training pictures' grid features, in units of their standard deviations."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from picturable.images.features import Feature
from picturable.systems.base import Document, Training
from picturable.systems.store import Store
from picturable.systems.topic_models.words import Floats

# Variation below this is rounding error, which standardising must not magnify.
MIN_SPREAD = 1e-3
RGB_MEAN_COLUMNS = [0, 2, 4]


class Regions(NamedTuple):
    pictures: Floats
    """The standardised features, with the shape (training items, regions, features)."""
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, training: Training, store: Store) -> Self:
        def build(folder: Path) -> None:
            raw = np.array(
                [example.document.features(Feature.GRID) for example in training.examples()]
            )
            rows = raw.reshape(-1, raw.shape[-1]).astype(np.float64)
            mean, spread = rows.mean(axis=0), np.maximum(rows.std(axis=0), MIN_SPREAD)
            scaled = ((raw - mean) / spread).astype(np.float32)
            np.savez(folder / "regions.npz", pictures=scaled, mean=mean, spread=spread)

        return cls(**np.load(store.model(f"regions-{training.items}", build) / "regions.npz"))

    def scaled(self, document: Document) -> Floats | None:
        """Returns a picture's standardised regions, or None if the picture is one flat grey."""
        raw = document.features(Feature.GRID)
        if np.ptp(raw, axis=0).max() < MIN_SPREAD and np.ptp(raw[:, RGB_MEAN_COLUMNS]) < MIN_SPREAD:
            return None
        return np.asarray((raw - self.mean) / self.spread, np.float32)

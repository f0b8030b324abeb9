"""The scorer of models that have a file networks.npz, which earlier releases trained.

It averages boosted trees with small networks. No new model is trained this way.
"""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from picturable.systems.ranker.scorer import contributions_to, load_trees
from picturable.systems.ranker.text_features import Column

NETWORKS_FILE = "networks.npz"
MAX_CANDIDATES_FOR_TREES = 50


class Ensemble(NamedTuple):
    trees: Any
    networks: dict[str, Column]

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_trees(folder), dict(np.load(folder / NETWORKS_FILE)))

    def predict(self, rows: Column, priors: Column) -> Column:
        if not len(rows):
            return np.zeros(0)
        chances = _networks_mean(self.networks, rows)
        likely = np.argsort(-chances, kind="stable")[:MAX_CANDIDATES_FOR_TREES]
        chances[likely] = (chances[likely] + self.trees.inplace_predict(rows[likely])) / 2
        return chances

    def contributions(self, rows: Column, priors: Column) -> Column:
        return contributions_to(self.trees, rows)


def _networks_mean(weights: dict[str, Column], rows: Column) -> Column:
    """The networks are stored side by side in one pair of layers."""
    squashed = np.sign(rows) * np.log1p(np.abs(rows) / weights["scale"])
    standard = np.nan_to_num((squashed - weights["mean"]) / weights["spread"]).clip(-8, 8)
    inputs = np.hstack([standard, np.isnan(rows[:, weights["has_gaps"]])], dtype=np.float32)
    units = np.maximum(inputs @ weights["hidden"] + weights["hidden_bias"], 0)
    logits = (units.reshape(len(rows), *weights["output"].shape) * weights["output"]).sum(axis=2)
    return np.asarray(scipy.special.expit(logits + weights["output_bias"]).mean(axis=1))

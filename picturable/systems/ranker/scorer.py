"""Predicts the probability that a candidate is a tag, with boosted trees.

The trees start from each candidate's prior, which is its log odds under `auto`, and learn only
corrections. They minimise log loss, which calibrates the probabilities.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from picturable.errors import Refusal
from picturable.systems.ranker.text_features import Column

ROUNDS = 300
TREES = {
    "objective": "binary:logistic",
    "max_depth": 4,
    "eta": 0.07,
    "subsample": 0.8,
    "colsample_bytree": 0.3,
    "reg_lambda": 20,
    "max_bin": 64,
    "nthread": 1,
}
# When there are many negative candidates, the trees train on a sample, weighted up to compensate.
NEGATIVES_PER_POSITIVE = 8
MIN_NEGATIVES = 20_000


@dataclass(frozen=True)
class Scorer:
    trees: Any

    @classmethod
    def trained(
        cls,
        rows: Column,
        priors: Column,
        targets: Column,
        seed: int,
        checkpoint: Callable[[], None],
    ) -> Self:
        """A target is the share of the voters who gave the candidate."""
        xgboost = _xgboost()
        kept, weights = _subsample_negatives(targets, np.random.default_rng(seed))
        matrix = xgboost.DMatrix(
            cls.inputs(rows[kept], priors[kept]),
            targets[kept],
            weight=weights,
            base_margin=priors[kept],
            nthread=1,
        )
        by_size = {"min_child_weight": np.clip(targets.sum() / 500, 0.5, 30), "seed": seed}
        trees = xgboost.Booster(TREES | by_size, [matrix])
        for number in range(ROUNDS):
            if number % 20 == 0:
                checkpoint()
            trees.update(matrix, number)
        return cls(trees.copy())

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(_xgboost().Booster({"nthread": 1}, model_file=folder / "trees.ubj"))

    def save(self, folder: Path) -> None:
        self.trees.save_model(folder / "trees.ubj")

    def predict(self, rows: Column, priors: Column) -> Column:
        if not len(rows):
            return np.zeros(0)
        return np.array(self.trees.inplace_predict(self.inputs(rows, priors), base_margin=priors))

    @staticmethod
    def inputs(rows: Column, priors: Column) -> Column:
        """The prior is also an input, so that the trees can learn how far to trust it."""
        return np.column_stack([rows, priors])


def _subsample_negatives(targets: Column, random: np.random.Generator) -> tuple[Column, Column]:
    is_tag = targets > 0
    wanted = max(NEGATIVES_PER_POSITIVE * is_tag.sum(), MIN_NEGATIVES)
    share = min(1, wanted / max((~is_tag).sum(), 1))
    kept = np.flatnonzero(is_tag | (random.random(len(targets)) < share))
    return kept, np.where(is_tag[kept], 1, 1 / share)


def _xgboost() -> Any:
    """Imports xgboost, whose wheel for macOS does not bring the OpenMP library that it needs."""
    try:
        import xgboost
    except ValueError as error:
        raise Refusal("xgboost cannot be loaded. On macOS, run: brew install libomp") from error
    return xgboost

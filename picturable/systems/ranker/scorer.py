"""From a candidate's features to the chance that it is a tag: boosted trees and small networks.

They err in different ways, so their mean is taken. Both minimise log loss, which calibrates it.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from picturable.systems.ranker.text_features import Column

ROUNDS = 300
TREES = {
    "objective": "binary:logistic",
    "max_depth": 7,
    "eta": 0.035,
    "subsample": 0.8,
    "colsample_bytree": 0.2,
    "reg_lambda": 20,
    "max_bin": 64,
    "nthread": 1,
}
SECOND_OPINIONS = 50
NETWORKS, HIDDEN_UNITS, EPOCHS = 5, 64, 8
# Of many candidates that are no tags, each learner sees a part, with more weight.
NEGATIVES_PER_POSITIVE = 8
MIN_NEGATIVES = 20_000


class Networks(NamedTuple):
    """Side by side in one pair of layers. Their inputs are squashed, and then standardised."""

    scale: Column
    mean: Column
    spread: Column
    has_gaps: Column
    hidden: Column
    hidden_bias: Column
    output: Column
    output_bias: Column

    def inputs(self, rows: Column) -> Column:
        standard = (_squashed(rows, self.scale) - self.mean) / self.spread
        parts = [np.nan_to_num(standard).clip(-8, 8), np.isnan(rows[:, self.has_gaps])]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def predict(self, rows: Column) -> Column:
        units = np.maximum(self.inputs(rows) @ self.hidden + self.hidden_bias, 0)
        logits = (units.reshape(len(rows), *self.output.shape) * self.output).sum(axis=2)
        return np.asarray(scipy.special.expit(logits + self.output_bias).mean(axis=1))


class Scorer(NamedTuple):
    trees: Any
    networks: Networks

    @classmethod
    def trained(
        cls, rows: Column, targets: Column, seed: int, checkpoint: Callable[[], None]
    ) -> Self:
        """A target is the share of the voters who gave the candidate."""
        random = np.random.default_rng(seed)
        trees = train_trees(rows, targets, random, checkpoint)
        return cls(trees, _train_networks(rows, targets, random, checkpoint))

    @classmethod
    def load(cls, folder: Path) -> Self:
        import xgboost

        trees = xgboost.Booster({"nthread": 1}, model_file=folder / "trees.ubj")
        return cls(trees, Networks(**np.load(folder / "networks.npz")))

    def save(self, folder: Path) -> None:
        self.trees.save_model(folder / "trees.ubj")
        np.savez(folder / "networks.npz", allow_pickle=False, **self.networks._asdict())

    def predict(self, rows: Column) -> Column:
        if not len(rows):
            return np.zeros(0)
        chances = self.networks.predict(rows)
        # The trees are the slow half, and hopeless candidates need no second opinion.
        likely = np.argsort(-chances, kind="stable")[:SECOND_OPINIONS]
        chances[likely] = (chances[likely] + self.trees.inplace_predict(rows[likely])) / 2
        return chances

    def contributions(self, rows: Column) -> Column:
        """What each feature adds to each row's log odds, in the trees."""
        import xgboost

        matrix = xgboost.DMatrix(rows, nthread=1)
        return np.asarray(
            self.trees.predict(matrix, pred_contribs=True, approx_contribs=True)[:, :-1]
        )


def train_trees(
    rows: Column, targets: Column, random: np.random.Generator, checkpoint: Callable[[], None]
) -> Any:
    import xgboost

    kept, weights = _thinned(targets, random)
    matrix = xgboost.DMatrix(rows[kept], targets[kept], weight=weights, nthread=1)
    by_size = {
        "min_child_weight": np.clip(targets.sum() / 500, 0.5, 30),
        "seed": random.integers(2**31),
    }
    trees = xgboost.Booster(TREES | by_size, [matrix])
    for number in range(ROUNDS):
        if number % 20 == 0:
            checkpoint()
        trees.update(matrix, number)
    return trees.copy()


def _train_networks(
    rows: Column, targets: Column, random: np.random.Generator, checkpoint: Callable[[], None]
) -> Networks:
    from sklearn.neural_network import MLPClassifier

    with warnings.catch_warnings(action="ignore"):  # Of empty columns, and of stopping early.
        scale = np.nan_to_num(np.nanmean(np.abs(rows), axis=0)) / 2 + 1e-6
        squashed = _squashed(rows, scale)
        mean, spread = np.nanmean(squashed, axis=0), np.nanstd(squashed, axis=0)
        # A feature that never varied, such as a position that no training item had, says nothing.
        spread = np.where(spread > 1e-6, spread, np.inf).astype(np.float32)
        gaps = np.isnan(rows)
        _, firsts = np.unique(gaps.sum(axis=0), return_index=True)
        has_gaps = np.array([n for n in firsts if 0 < gaps[:, n].sum() < len(rows)], np.intp)
        scaling = Networks(scale, mean, spread, has_gaps, *[np.zeros(0)] * 4)

        fitted = []
        for _ in range(NETWORKS):
            checkpoint()
            kept, weights = _thinned(targets, random)
            # A candidate with half the votes counts half as a tag, and half as none.
            shares = np.concatenate([weights * targets[kept], weights * (1 - targets[kept])])
            counts = np.flatnonzero(shares > 0)
            network = MLPClassifier(
                (HIDDEN_UNITS,),
                alpha=0.05,
                batch_size=int(np.clip(len(kept) // 250, 8, 512)),
                learning_rate_init=0.002,
                max_iter=EPOCHS,
                random_state=random.integers(2**31),
            )
            inputs = scaling.inputs(rows[kept[counts % len(kept)]])
            fitted.append(
                network.fit(inputs, counts < len(kept), shares[counts] / shares[counts].mean())
            )
    return scaling._replace(
        hidden=np.hstack([each.coefs_[0] for each in fitted]),
        hidden_bias=np.concatenate([each.intercepts_[0] for each in fitted]),
        output=np.array([each.coefs_[1][:, 0] for each in fitted]),
        output_bias=np.concatenate([each.intercepts_[1] for each in fitted]),
    )


def _thinned(targets: Column, random: np.random.Generator) -> tuple[Column, Column]:
    is_tag = targets > 0
    wanted = max(NEGATIVES_PER_POSITIVE * is_tag.sum(), MIN_NEGATIVES)
    share = min(1, wanted / max((~is_tag).sum(), 1))
    kept = np.flatnonzero(is_tag | (random.random(len(targets)) < share))
    return kept, np.where(is_tag[kept], 1, 1 / share)


def _squashed(rows: Column, scale: Column) -> Column:
    return np.asarray(np.sign(rows) * np.log1p(np.abs(rows) / scale))

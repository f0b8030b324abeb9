"""Predicts the probability that a candidate is a tag, with boosted trees and small networks.

The two models make different errors, so their predictions are averaged. Both minimise log loss,
which calibrates the probabilities.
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
MAX_CANDIDATES_FOR_TREES = 50
NETWORKS, HIDDEN_UNITS, EPOCHS = 5, 64, 8
# When there are many negative candidates, each model trains on a sample, weighted up to compensate.
NEGATIVES_PER_POSITIVE = 8
MIN_NEGATIVES = 20_000


class Networks(NamedTuple):
    """An ensemble of small networks, stored side by side in one pair of layers.

    The inputs are compressed by a signed logarithm, and then standardised.
    """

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
        """Trains both models. A target is the share of the voters who gave the candidate."""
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
        probabilities = self.networks.predict(rows)
        # The trees are slower than the networks, so they score only the likeliest candidates.
        likely = np.argsort(-probabilities, kind="stable")[:MAX_CANDIDATES_FOR_TREES]
        probabilities[likely] = (
            probabilities[likely] + self.trees.inplace_predict(rows[likely])
        ) / 2
        return probabilities

    def contributions(self, rows: Column) -> Column:
        """Returns each feature's contribution to each row's log odds, according to the trees."""
        import xgboost

        matrix = xgboost.DMatrix(rows, nthread=1)
        return np.asarray(
            self.trees.predict(matrix, pred_contribs=True, approx_contribs=True)[:, :-1]
        )


def train_trees(
    rows: Column, targets: Column, random: np.random.Generator, checkpoint: Callable[[], None]
) -> Any:
    import xgboost

    kept, weights = _subsample_negatives(targets, random)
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

    # NumPy warns about empty columns, and scikit-learn about stopping before convergence.
    with warnings.catch_warnings(action="ignore"):
        scale = np.nan_to_num(np.nanmean(np.abs(rows), axis=0)) / 2 + 1e-6
        squashed = _squashed(rows, scale)
        mean, spread = np.nanmean(squashed, axis=0), np.nanstd(squashed, axis=0)
        # A feature that is constant in training, such as a position that no item had, is scaled to
        # 0.
        spread = np.where(spread > 1e-6, spread, np.inf).astype(np.float32)
        gaps = np.isnan(rows)
        _, firsts = np.unique(gaps.sum(axis=0), return_index=True)
        has_gaps = np.array([n for n in firsts if 0 < gaps[:, n].sum() < len(rows)], np.intp)
        scaling = Networks(scale, mean, spread, has_gaps, *[np.zeros(0)] * 4)

        fitted = []
        for _ in range(NETWORKS):
            checkpoint()
            kept, weights = _subsample_negatives(targets, random)
            # A candidate with half the votes counts half as a positive and half as a negative.
            shares = np.concatenate([weights * targets[kept], weights * (1 - targets[kept])])
            used = np.flatnonzero(shares > 0)
            network = MLPClassifier(
                (HIDDEN_UNITS,),
                alpha=0.05,
                batch_size=int(np.clip(len(kept) // 250, 8, 512)),
                learning_rate_init=0.002,
                max_iter=EPOCHS,
                random_state=random.integers(2**31),
            )
            inputs = scaling.inputs(rows[kept[used % len(kept)]])
            fitted.append(network.fit(inputs, used < len(kept), shares[used] / shares[used].mean()))
    return scaling._replace(
        hidden=np.hstack([network.coefs_[0] for network in fitted]),
        hidden_bias=np.concatenate([network.intercepts_[0] for network in fitted]),
        output=np.array([network.coefs_[1][:, 0] for network in fitted]),
        output_bias=np.concatenate([network.intercepts_[1] for network in fitted]),
    )


def _subsample_negatives(targets: Column, random: np.random.Generator) -> tuple[Column, Column]:
    is_tag = targets > 0
    wanted = max(NEGATIVES_PER_POSITIVE * is_tag.sum(), MIN_NEGATIVES)
    share = min(1, wanted / max((~is_tag).sum(), 1))
    kept = np.flatnonzero(is_tag | (random.random(len(targets)) < share))
    return kept, np.where(is_tag[kept], 1, 1 / share)


def _squashed(rows: Column, scale: Column) -> Column:
    return np.asarray(np.sign(rows) * np.log1p(np.abs(rows) / scale))

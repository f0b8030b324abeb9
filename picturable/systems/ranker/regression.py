"""Corrects the priors with a ridge logistic regression, where examples are too few for trees."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import scipy

from picturable.systems.ranker.text_features import Column

FILE_NAME = "regression.npz"
# Each penalty is taken only if it lowers the held-out loss of the one before by this share.
RIDGE_PENALTIES = {3000: 0.0, 1000: 0.0, 300: 0.0, 100: 0.0, 30: 0.02, 10: 0.02, 3: 0.02}
FOLDS = 3
MAX_DEVIATIONS = 6
# The two intercepts are so large that the penalty leaves them nearly free.
INTERCEPT = 10


def fitted_correction(inputs: Column, priors: Column, targets: Column, penalty: float) -> Column:
    """Returns the weights whose products with the inputs are best added to the priors' log odds."""

    def loss(weights: Column) -> tuple[float, Column]:
        odds = priors + inputs @ weights
        errors = np.sum(np.logaddexp(0, odds) - targets * odds) + penalty * weights @ weights / 2
        return errors, inputs.T @ (scipy.special.expit(odds) - targets) + penalty * weights

    start = np.zeros(inputs.shape[1])
    return np.asarray(scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x)


def _best_penalty(inputs: Column, priors: Column, targets: Column) -> float:
    """Weakens the penalty for as long as that lowers the loss on held-out items.

    The rows are in the order of their items, so a fold of consecutive rows has whole items.
    """
    folds = np.arange(len(targets)) * FOLDS // len(targets)
    best, least = max(RIDGE_PENALTIES), np.inf
    for penalty, gain in RIDGE_PENALTIES.items():
        odds = priors.astype(float)
        for held in (folds == fold for fold in range(FOLDS)):
            odds[held] += inputs[held] @ fitted_correction(
                inputs[~held], priors[~held], targets[~held], penalty
            )
        if (loss := np.sum(np.logaddexp(0, odds) - targets * odds)) > (1 - gain) * least:
            break
        best, least = penalty, loss
    return best


class Regression(NamedTuple):
    """The fields have a value for each feature and for the prior, and two intercepts a weight."""

    scales: Column
    means: Column
    spreads: Column
    weights: Column

    @classmethod
    def trained(cls, rows: Column, priors: Column, targets: Column) -> Self:
        features = np.ma.masked_invalid(np.column_stack([rows, priors]))
        scales = np.abs(features).mean(axis=0).filled(0) + 1e-6
        squashed = np.sign(features) * np.log1p(np.abs(features) / scales)
        means, spreads = squashed.mean(axis=0).filled(0), squashed.std(axis=0).filled(0) + 1e-6
        untrained = cls(scales, means, spreads, np.zeros(0))
        data = untrained._inputs(rows, priors), priors, targets
        return untrained._replace(weights=fitted_correction(*data, _best_penalty(*data)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**np.load(folder / FILE_NAME))

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE_NAME, **self._asdict())

    def predict(self, rows: Column, priors: Column) -> Column:
        return np.asarray(scipy.special.expit(priors + self._inputs(rows, priors) @ self.weights))

    def _inputs(self, rows: Column, priors: Column) -> Column:
        """A tag that only the memory suggests has no text features, and an intercept of its own."""
        features = np.column_stack([rows, priors])
        squashed = np.sign(features) * np.log1p(np.abs(features) / self.scales)
        standard = np.nan_to_num((squashed - self.means) / self.spreads)
        intercepts = INTERCEPT * np.column_stack([np.ones(len(rows)), np.isnan(rows[:, 0])])
        return np.hstack([standard.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS), intercepts])

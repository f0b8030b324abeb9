"""The supervised combination of Leong et al., sections 5.4 and 7: nu-SVR with an RBF kernel.

Its features are the three reciprocal ranks and their weighted sum S. The paper's stated target,
mode precision, is a figure of a whole corpus, so a candidate's share of the votes stands in for it.
"""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from picturable.systems.leong.combined_linear import Arrays, CombinedParameters, Combiner, Floats

# Training time is quadratic in the number of rows, and four features need no more rows than this.
MAX_TRAINING_ROWS = 6000


class SvrParameters(CombinedParameters):
    """The paper gives none. These were chosen on the dev split of the textbook corpus."""

    nu: float = Field(default=0.9, gt=0, le=1, description="The least share of support vectors.")
    cost: float = Field(default=0.1, gt=0, le=1000, description="The SVR's C.")
    gamma: float = Field(default=0.003, gt=0, description="The RBF kernel's, on scaled features.")


class CombinedSvr(Combiner[SvrParameters]):
    name = "combined-svr"
    summary = "The ranks of flickr, wikipedia and pam, combined by support vector regression."
    parameters_type = SvrParameters

    def learn(self, rows: Floats, targets: Floats) -> Arrays:
        from sklearn.svm import NuSVR

        weights = super().learn(rows, targets)["weights"]
        features = _with_sum(rows, weights)
        scale = np.where(features.std(axis=0) > 0, features.std(axis=0), 1)
        features /= scale
        kept = undersample(features, targets > 0, np.random.default_rng(self.parameters.seed))
        parameters = self.parameters
        svr = NuSVR(nu=parameters.nu, C=parameters.cost, gamma=parameters.gamma)
        # Gold targets are scaled to a mean of 1, so that one C suits captions and people's votes.
        svr.fit(features[kept], targets[kept] / targets[targets > 0].mean())
        # The intercept is left out, because it does not change the ranking.
        vectors, coefficients = svr.support_vectors_, svr.dual_coef_[0]
        return {
            "weights": weights,
            "scale": scale,
            "vectors": vectors,
            "coefficients": coefficients,
        }

    def predict(self, rows: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        features = _with_sum(rows, self.model["weights"]) / self.model["scale"]
        distances = cdist(features, self.model["vectors"], "sqeuclidean")
        scores: Floats = np.exp(-self.parameters.gamma * distances) @ self.model["coefficients"]
        return scores


def _with_sum(rows: Floats, weights: Floats) -> Floats:
    return np.column_stack([rows, rows @ weights])


def undersample(
    features: Floats, is_gold: NDArray[np.bool_], random: np.random.Generator
) -> NDArray[np.intp]:
    """Applies one-sided selection (Kubat and Matwin 1997), then samples classes of equal size.

    The selection drops negatives that are redundant or that lie in a Tomek link. On its own, the
    selection leaves the classes far from the balance that the paper expects of it.
    """
    from scipy.spatial import KDTree

    positives, negatives = np.flatnonzero(is_gold), np.flatnonzero(~is_gold)
    if len(negatives):
        seeds = np.append(positives, random.choice(negatives))
        _, nearest = KDTree(features[seeds]).query(features[negatives])
        kept = np.union1d(seeds, negatives[is_gold[seeds[nearest]]])

        own = np.arange(len(kept))
        two_nearest = np.asarray(KDTree(features[kept]).query(features[kept], k=2)[1])
        neighbour = np.where(two_nearest[:, 0] == own, two_nearest[:, 1], two_nearest[:, 0])
        in_tomek_link = (neighbour[neighbour] == own) & is_gold[kept[neighbour]]
        survivors = kept[~is_gold[kept] & ~in_tomek_link]
        negatives = survivors if len(survivors) else negatives
    size = min(len(positives), MAX_TRAINING_ROWS // 2)
    return np.concatenate(
        [random.permutation(indices)[:size] for indices in (positives, negatives)]
    )

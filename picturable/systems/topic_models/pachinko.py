"""Four-level Pachinko allocation (Li and McCallum 2006), by collapsed Gibbs sampling.

A token draws a super-topic s, a sub-topic t under it, and a word w from t. Given all other tokens,

    P(s, t) ∝ (n_s + a_s) / (n_s + Σ_t a_st) * (n_st + a_st) * P(w | t)

where n counts within the document. Visiting all pairs costs S * T a token. But one token changes
only one super-topic's row, so the sum over s can be kept up to date. Drawing t from that sum, and
then s given t, is the same joint draw in S + T steps.

Token by token, a document can hardly leave the super-topic that it first fell into, and the
super-topics then never come to differ. So each sweep also offers to swap two of them wholesale.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# The root's prior is fixed, as in Li and McCallum. Only the priors below it are learnt.
ROOT_ALPHA = 0.01
INITIAL_ALPHA = 0.1
MIN_ALPHA = 1e-5
WORD_PRIOR = 0.01
SWAPS_PER_SWEEP = 4
INFERENCE_SWEEPS = 20
INFERENCE_BURN_IN = 10


class Pachinko(NamedTuple):
    word_given_sub: Floats
    """P(w | t), with the shape (words, sub-topics)."""
    super_prior: Floats
    sub_prior: Floats
    """The learnt prior that correlates topics, with the shape (super-topics, sub-topics)."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**np.load(folder / "pachinko.npz"))

    def save(self, folder: Path) -> None:
        np.savez(folder / "pachinko.npz", **self._asdict())

    def pairs_of(self, words: Sequence[int], seed: int) -> Floats:
        """Returns how many of a new document's tokens each (super-topic, sub-topic) pair holds."""
        random = np.random.default_rng([seed, *words])
        tokens = np.array(words, np.int64)
        supers, subs = np.full((2, len(words)), -1)
        pairs = np.zeros_like(self.sub_prior)
        priors, ones = (self.super_prior, self.sub_prior), np.ones(pairs.shape[1])
        for sweep in range(INFERENCE_SWEEPS):
            draws = random.random((len(words), 2))
            _resample(tokens, supers, subs, draws, *priors, self.word_given_sub, ones, False)
            _swap_supers(supers, subs, random.random((SWAPS_PER_SWEEP, 3)), *priors)
            if sweep >= INFERENCE_BURN_IN:
                np.add.at(pairs, (supers, subs), 1)
        return pairs / (INFERENCE_SWEEPS - INFERENCE_BURN_IN)

    def sub_topic_shares(self, pairs: Floats) -> Floats:
        """Returns P(t) for a document with the counts that `pairs_of` returned."""
        supers = pairs.sum(axis=1) + self.super_prior
        subs = pairs + self.sub_prior
        shares: Floats = supers / supers.sum() @ (subs / subs.sum(axis=1, keepdims=True))
        return shares


def train(
    documents: Sequence[Sequence[int]],
    shape: tuple[int, int],
    sweeps: int,
    seed: int,
    after_sweep: Callable[[Callable[[], Pachinko]], None] = lambda model: None,
) -> Pachinko:
    """Trains a model on documents that are lists of word indices from 0 up.

    `shape` is the number of super-topics and the number of sub-topics.
    """
    random = np.random.default_rng(seed)
    tokens = np.array([word for document in documents for word in document], np.int64)
    bounds = np.cumsum([0, *map(len, documents)])
    supers, subs = (random.integers(count, size=len(tokens)) for count in shape)
    super_prior, sub_prior = np.full(shape[0], ROOT_ALPHA), np.full(shape, INITIAL_ALPHA)
    word_counts = np.full((tokens.max(initial=0) + 1, shape[1]), WORD_PRIOR)
    np.add.at(word_counts, (tokens, subs), 1)

    def model() -> Pachinko:
        return Pachinko(word_counts / word_counts.sum(axis=0), super_prior, sub_prior.copy())

    for _ in range(sweeps):
        draws, totals = random.random((len(tokens), 2)), word_counts.sum(axis=0)
        for start, end in pairwise(bounds):
            document = (tokens[start:end], supers[start:end], subs[start:end], draws[start:end])
            _resample(*document, super_prior, sub_prior, word_counts, totals, True)
            _swap_supers(
                *document[1:3], random.random((SWAPS_PER_SWEEP, 3)), super_prior, sub_prior
            )
        _update_prior(bounds, supers, subs, sub_prior)
        after_sweep(model)
    return model()


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _resample(
    tokens: Ints,
    supers: Ints,
    subs: Ints,
    draws: Floats,
    super_prior: Floats,
    sub_prior: Floats,
    word_counts: Floats,
    totals: Floats,
    learning: bool,
) -> None:
    """Runs one Gibbs sweep over one document, in place. A topic of -1 marks an unassigned token.

    P(w | t) is `word_counts / totals`. Those two arrays are updated only if `learning` is true.
    """
    pair = sub_prior.copy()
    size = np.zeros(len(super_prior))
    for index in range(len(tokens)):
        if supers[index] >= 0:
            pair[supers[index], subs[index]] += 1
            size[supers[index]] += 1
    prior_sum = _row_sums(sub_prior)
    factor = (size + super_prior) / (size + prior_sum)
    sub_weight = np.zeros(len(totals))
    for s in range(len(size)):
        for t in range(len(totals)):
            sub_weight[t] += factor[s] * pair[s, t]
    inverse_totals = 1 / totals
    sub_odds, super_odds = np.empty(len(totals)), np.empty(len(size))

    def count(word: int, s: int, t: int, change: float) -> None:
        size[s] += change
        new_factor = (size[s] + super_prior[s]) / (size[s] + prior_sum[s])
        growth = new_factor - factor[s]
        for other in range(len(totals)):
            sub_weight[other] += growth * pair[s, other]
        factor[s] = new_factor
        pair[s, t] += change
        sub_weight[t] += change * new_factor
        if learning:
            word_counts[word, t] += change
            totals[t] += change
            inverse_totals[t] = 1 / totals[t]

    for index, word in enumerate(tokens):
        if supers[index] >= 0:
            count(word, supers[index], subs[index], -1.0)
        for t in range(len(totals)):
            sub_odds[t] = sub_weight[t] * word_counts[word, t] * inverse_totals[t]
        subs[index] = _draw(sub_odds, draws[index, 0])
        for s in range(len(size)):
            super_odds[s] = factor[s] * pair[s, subs[index]]
        supers[index] = _draw(super_odds, draws[index, 1])
        count(word, supers[index], subs[index], 1.0)


@numba.njit(cache=True, fastmath=True)
def _draw(odds: Floats, uniform: float) -> int:
    remaining = 0.0
    for index in range(len(odds)):
        remaining += odds[index]
    remaining *= uniform
    for index in range(len(odds) - 1):
        remaining -= odds[index]
        if remaining < 0:
            return index
    return len(odds) - 1


@numba.njit(cache=True)
def _swap_supers(
    supers: Ints, subs: Ints, draws: Floats, super_prior: Floats, sub_prior: Floats
) -> None:
    """Makes Metropolis moves that swap all the tokens of two super-topics, in place.

    One super-topic is that of a random token, and the other is drawn uniformly.
    """
    for pick, partner, chance in draws[: len(draws) if len(supers) else 0]:
        one, other = supers[int(pick * len(supers))], int(partner * len(super_prior))
        log_ratio = 0.0
        for old, new in ((one, other), (other, one)):
            old_sum, new_sum = sub_prior[old].sum(), sub_prior[new].sum()
            size, pair = 0, np.zeros(sub_prior.shape[1])
            for index in range(len(supers)):
                if supers[index] == old:
                    t = subs[index]
                    after = (super_prior[new] + size) * (sub_prior[new, t] + pair[t])
                    before = (super_prior[old] + size) * (sub_prior[old, t] + pair[t])
                    log_ratio += np.log(after * (old_sum + size) / (before * (new_sum + size)))
                    size += 1
                    pair[t] += 1
        if chance < np.exp(min(log_ratio, 0.0)):
            for index in range(len(supers)):
                if supers[index] == one or supers[index] == other:
                    supers[index] = one + other - supers[index]


@numba.njit(cache=True)
def _update_prior(bounds: Ints, supers: Ints, subs: Ints, sub_prior: Floats) -> None:
    """Runs one step of Minka's fixed point for each super-topic's Dirichlet, in place.

    The step needs sums of digamma(n + a) - digamma(a), which is 1/a + 1/(a + 1) + ... over n
    tokens.
    """
    gain, pair = np.zeros(sub_prior.shape), np.zeros(sub_prior.shape)
    cost, size = np.zeros(len(sub_prior)), np.zeros(len(sub_prior))
    prior_sum = _row_sums(sub_prior)
    for document in range(len(bounds) - 1):
        for index in range(bounds[document], bounds[document + 1]):
            s, t = supers[index], subs[index]
            gain[s, t] += 1 / (sub_prior[s, t] + pair[s, t])
            cost[s] += 1 / (prior_sum[s] + size[s])
            size[s] += 1
            pair[s, t] += 1
        for index in range(bounds[document], bounds[document + 1]):
            size[supers[index]] = pair[supers[index], subs[index]] = 0
    for s, t in np.ndindex(sub_prior.shape):
        if cost[s]:
            sub_prior[s, t] = max(sub_prior[s, t] * gain[s, t] / cost[s], MIN_ALPHA)


@numba.njit(cache=True, fastmath=True)
def _row_sums(matrix: Floats) -> Floats:
    """Sums each row with loops, because Numba takes seconds to compile `sum(axis=1)`."""
    sums = np.zeros(len(matrix))
    for row in range(len(matrix)):
        for value in matrix[row]:
            sums[row] += value
    return sums

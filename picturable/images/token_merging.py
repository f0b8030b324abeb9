"""Runs a transformer faster by merging similar tokens between its layers (Bolya et al. 2023).

Most of a short text's tokens are padding, so they merge with little loss. A merged token is the
mean of its parts, and draws as much attention as they would together.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import torch

Tensor = Any


def run_layers(layers: Sequence[Any], tokens: Tensor, merges: Sequence[int]) -> Tensor:
    """`merges` says how many tokens to remove after each of the first layers."""
    sizes = torch.ones_like(tokens[..., :1])
    for layer, count in zip_longest(layers, merges):
        tokens = layer(tokens, sizes.log().mT[:, None])
        if count:
            tokens, sizes = _merged(tokens, sizes, count)
    return tokens


def _merged(tokens: Tensor, sizes: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Merges `count` tokens at even places into their nearest tokens at odd places.

    The last token stays as it is, because a text's vector is read from it.
    """
    even, odd = slice(0, -1, 2), slice(1, -1, 2)
    norms = tokens.norm(dim=-1, keepdim=True)
    distances = torch.cdist(tokens[:, even], tokens[:, odd]) ** 2
    distances /= norms[:, even] * norms[:, odd].mT
    # This is Ward's criterion, by which a merge of two large groups loses the most.
    costs, nearest = (distances / (1 / sizes[:, even] + 1 / sizes[:, odd].mT)).min(dim=-1)
    order = costs.argsort(dim=-1, stable=True)[..., None]
    leaving, staying = order[:, :count], order[:, count:]
    targets = nearest[..., None].take_along_dim(leaving, dim=1)

    def sums(values: Tensor) -> Tensor:
        moved = values[:, even].take_along_dim(leaving, dim=1)
        grown = values[:, odd].scatter_add(1, targets.expand_as(moved), moved)
        return torch.cat([values[:, even].take_along_dim(staying, dim=1), grown, values[:, -1:]], 1)

    return sums(tokens * sizes) / sums(sizes), sums(sizes)

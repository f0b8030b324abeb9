"""Vocabularies as sorted arrays of 64-bit hashes, which processes memory-map and share."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


def hash_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def places_in(vocabulary: NDArray[np.uint64], texts: Iterable[str]) -> NDArray[np.intp]:
    """Returns each text's index in the vocabulary, or -1 for a text that is not in it."""
    hashes = np.fromiter(map(hash_of, texts), np.uint64)
    if not len(vocabulary):
        return np.full(len(hashes), -1)
    places = vocabulary.searchsorted(hashes).clip(max=len(vocabulary) - 1)
    return np.where(vocabulary[places] == hashes, places, -1)

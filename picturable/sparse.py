"""Building a sparse matrix from rows that name their columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import scipy


def sparse_rows(
    rows: Iterable[Mapping[str, float]], columns: Iterable[str], dtype: type[Any] = np.float32
) -> scipy.sparse.csr_array:
    """Builds a CSR matrix from rows of named values, ignoring names that are not in `columns`.

    A row's cells keep their order. scikit-learn's `DictVectorizer` sorts them, which would change
    what a sampler draws for a given seed.
    """
    numbers = {name: number for number, name in enumerate(columns)}
    known = [
        {numbers[name]: value for name, value in row.items() if name in numbers} for row in rows
    ]
    indices = np.fromiter((number for row in known for number in row), np.int32)
    values = np.fromiter((value for row in known for value in row.values()), dtype)
    bounds = np.cumsum([0, *map(len, known)])
    return scipy.sparse.csr_array((values, indices, bounds), shape=(len(known), len(numbers)))

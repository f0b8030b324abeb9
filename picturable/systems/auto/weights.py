"""The weights of logistic regressions, which `benchmarks/fit_auto.py` writes to weights.json."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from picturable.systems.auto.features import Column, Features

FILE = Path(__file__).with_name("weights.json")


@cache
def weights_of(model: str) -> dict[str, float]:
    weights: dict[str, float] = json.loads(FILE.read_bytes())[model]
    return weights


def log_odds(features: Features, weights: Mapping[str, float]) -> Column:
    terms = [weight * features[name] for name, weight in weights.items()]
    return np.asarray(np.sum(terms, axis=0))

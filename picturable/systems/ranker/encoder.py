"""A last correction of the ranker's scores, from each candidate's contextual vector.

MiniLM reads the title and the text around the picture. A linear model on its vectors learns what
the trees have missed, which is mostly what a word means.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from picturable.systems.base import Document
from picturable.systems.ranker.text_features import CandidateFeatures, Column
from picturable.text import embeddings
from picturable.text.languages import ENGLISH

WEIGHTS_FILE = "encoder.npy"
DIMENSIONS = 384
CHARACTERS_BEFORE, CHARACTERS_AFTER, MAX_TOKENS = 750, 350, 240
RIDGE_PENALTY = 1000


class Reading(NamedTuple):
    candidates: Column
    """The indices of the candidates that occur in the part of the text that was read."""
    vectors: Column
    context: Column

    def inputs(self) -> Column:
        vectors = self.vectors.astype(np.float32)
        return np.hstack([vectors, vectors * self.context])


UNREAD = Reading(np.zeros(0, np.intp), np.zeros((0, DIMENSIONS)), np.zeros(DIMENSIONS, np.float32))


def read(document: Document, described: CandidateFeatures) -> Reading:
    """A candidate's vector is the mean of its mentions' vectors. MiniLM reads only English."""
    if document.language != ENGLISH:
        return UNREAD
    heading = f"{document.title.text[:CHARACTERS_AFTER]}. "
    start = max((document.image_offset or 0) - CHARACTERS_BEFORE, 0)
    excerpt = document.text.text[start : start + CHARACTERS_BEFORE + CHARACTERS_AFTER]
    tokens, states = embeddings.token_vectors(heading + excerpt, MAX_TOKENS)
    places = [
        *((owner, at) for owner, at in described.starts_in_title if at < CHARACTERS_AFTER),
        *((owner, len(heading) + at - start) for owner, at in described.starts if at >= start),
    ]
    mentions = np.zeros((len(described.keys), len(states)), np.float32)
    for owner, place in places:
        if (token := tokens.char_to_token(place)) is not None:
            mentions[owner, token] = 1
    found = np.flatnonzero(mentions.any(axis=1))
    vectors = mentions[found] @ states / mentions[found].sum(axis=1, keepdims=True)
    return Reading(found, vectors.astype(np.float16), states.mean(axis=0))


def fitted_weights(
    readings: Sequence[Reading], chances: Sequence[Column], targets: Sequence[Sequence[float]]
) -> Column:
    """Takes one Newton step of a ridge logistic regression, from the trees' held-out chances."""
    curvature, slope = RIDGE_PENALTY * np.eye(2 * DIMENSIONS), np.zeros(2 * DIMENSIONS)
    for reading, own_chances, own_targets in zip(readings, chances, targets, strict=True):
        inputs, predicted = reading.inputs(), own_chances[reading.candidates]
        curvature += inputs.T * (predicted * (1 - predicted)) @ inputs
        slope += inputs.T @ (np.array(own_targets)[reading.candidates] - predicted)
    return np.linalg.solve(curvature, slope)


def corrected(chances: Column, reading: Reading, weights: Column) -> Column:
    factors = np.ones(len(chances))
    factors[reading.candidates] = np.exp(reading.inputs() @ weights)
    return np.asarray(chances * factors / (chances * factors + 1 - chances))

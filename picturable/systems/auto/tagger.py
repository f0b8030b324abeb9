"""The default tagger. Its few weights were fitted once, so it needs no training and no gold."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np
from pydantic import Field

from picturable.systems.auto.candidates import Candidate, candidates_of
from picturable.systems.auto.features import Column, Features, features_of
from picturable.systems.auto.reasons import reasons_for
from picturable.systems.auto.spelling import spelling_of
from picturable.systems.auto.vagueness import PENALTY_LOG_ODDS, VAGUENESS, vagueness_of
from picturable.systems.auto.weights import log_odds, weights_of
from picturable.systems.base import Document, Parameters, System, Tag
from picturable.systems.near_repeats import without_near_repeats
from picturable.text.profiles import Profile

# A tag is poor if its confidence is under both of these. A long text's confidences are all low, so
# the first would not do alone.
GOOD_CONFIDENCE = 0.06
GOOD_SHARE_OF_BEST = 0.2


class AutoParameters(Parameters):
    threshold: float = Field(
        default=0, ge=0, le=1, description="The least confidence at which a tag is given."
    )


class Scored(NamedTuple):
    candidates: list[Candidate]
    features: Features
    log_odds: Column


def weights_for(profile: Profile) -> dict[str, float]:
    has_phrases = profile is Profile.NOUNS_AND_PHRASES
    return weights_of(profile) | ({VAGUENESS: -PENALTY_LOG_ODDS} if has_phrases else {})


def score(document: Document, profile: Profile, weights: Mapping[str, float]) -> Scored:
    candidates = candidates_of(document, profile)
    features = features_of(candidates, document)
    if VAGUENESS in weights:
        features[VAGUENESS] = vagueness_of(candidates, document)
    return Scored(candidates, features, log_odds(features, weights))


def chance_of(odds: float) -> float:
    return float(1 / (1 + np.exp(-odds)))


class Auto(System[AutoParameters]):
    name = "auto"
    summary = "Whole names and phrases, with no training. Start here."
    parameters_type = AutoParameters
    default_profile = Profile.NOUNS_AND_PHRASES

    def rank(self, document: Document) -> list[str]:
        return [tag.text for tag in self.explain(document)]

    def explain(self, document: Document) -> list[Tag]:
        scored = score(document, self.profile, weights_for(self.profile))
        best = self.best(scored, document, self.parameters.k)
        return self.without_poor(tag_of(scored, index, document) for index in best)

    def best(self, scored: Scored, document: Document, count: int) -> list[int]:
        """Returns the indices of the best candidates, however poor they are."""
        order = np.argsort(-scored.log_odds, kind="stable").tolist()
        if self.profile is Profile.NOUNS_AND_PHRASES:
            keys = [candidate.key for candidate in scored.candidates]
            order = without_near_repeats(order, keys.__getitem__, document.language)
        return list(islice(order, count))

    def without_poor(self, best_first: Iterable[Tag]) -> list[Tag]:
        """Returns the first K tags, up to the first poor one."""
        tags = list(islice(best_first, self.parameters.k))
        best = max((tag.confidence or 0 for tag in tags), default=0)
        least = max(self.parameters.threshold, min(GOOD_CONFIDENCE, GOOD_SHARE_OF_BEST * best))
        return [tag for tag in tags if (tag.confidence or 0) >= least]


def tag_of(scored: Scored, index: int, document: Document) -> Tag:
    candidate = scored.candidates[index]
    values = {name: float(column[index]) for name, column in scored.features.items()}
    reasons = reasons_for(candidate, values, document.image_offset is not None)
    return Tag(spelling_of(candidate), chance_of(scored.log_odds[index]), reasons)

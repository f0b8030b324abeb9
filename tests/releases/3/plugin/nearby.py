"""A plug-in written against release c4a5d48: a tagger that learns, and an illustrator."""

import json
from collections import Counter

import numpy as np

from picturable import key
from picturable.systems import Illustrator, IllustratorParameters, Offer, Parameters, Query, System


class NearbyParameters(Parameters):
    bonus: int = 40


class Nearby(System[NearbyParameters]):
    name = "nearby"
    summary = "The words nearest to the picture, and those that captions often have."
    parameters_type = NearbyParameters
    learns = True

    def fit(self, training):
        def build(folder):
            captions = [self.profile.spellings(example.caption) for example in training.examples()]
            counts = Counter(key(word) for caption in captions for word in caption)
            (folder / "counts.json").write_text(json.dumps(counts))

        folder = self.setup.store.model(self.signature(training.items, training.gold), build)
        self.counts = json.loads((folder / "counts.json").read_text())

    def rank(self, document):
        def distance(word):
            count = self.counts.get(key(document.text.spelling(word)), 0)
            return abs(word.start - (document.image_offset or 0)) - self.parameters.bonus * count

        words = sorted(self.profile.candidates(document.text), key=distance)
        return [document.text.spelling(word) for word in words]


class SharedWords(Illustrator[IllustratorParameters]):
    name = "shared-words"
    reads_captions = True

    def index(self, pool):
        self.pool: list[Offer] = list(pool)

    def scores(self, query: Query):
        words = set(query.text.text.split())
        return np.array(
            [len(words & set(offer.caption.text.split())) for offer in self.pool], float
        )

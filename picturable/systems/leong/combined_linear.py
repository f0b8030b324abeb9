"""The rank attribute of Leong et al., section 5.4, as a system: S(t) = Σ λ_m / rank_m(t).

The weights are each tagger's information gain. The paper does not say of what: here it is that of a
candidate's rank, binned by powers of two, about whether the candidate is in the gold.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from picturable.errors import Refusal
from picturable.measures.votes import Tally
from picturable.systems.base import Document, Setup, System, Training
from picturable.systems.leong.flickr import Flickr, FlickrParameters
from picturable.systems.leong.pam import Pam, PamParameters
from picturable.systems.leong.wikipedia import Wikipedia, WikipediaParameters

Floats = NDArray[np.float64]
Arrays = Mapping[str, Floats]


class CombinedParameters(PamParameters, WikipediaParameters, FlickrParameters):
    """Those of the three taggers."""


P = TypeVar("P", bound=CombinedParameters)


class Combiner(System[P]):
    """One row for each picture and candidate, holding its reciprocal rank under each tagger."""

    needs_gold = True
    needs_votes = True

    def __init__(self, setup: Setup, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(setup, settings)
        tagger_classes: list[type[System[Any]]] = [Flickr, Wikipedia, Pam]
        # Each tagger gets the same settings as in a run of its own, so it shares that run's cached
        # models and rankings.
        self.taggers = [
            tagger_class(
                setup,
                self.parameters.model_dump(include=set(tagger_class.parameters_type.model_fields)),
            )
            for tagger_class in tagger_classes
        ]

    @property
    def uses(self) -> set[str]:
        return set().union(*(tagger.uses for tagger in self.taggers))

    @property
    def learns(self) -> bool:
        return True

    def fit(self, training: Training) -> None:
        for tagger in self.taggers:
            if tagger.learns:
                tagger.fit(training)

        def build(folder: Path) -> None:
            np.savez(
                folder / "combiner.npz",
                allow_pickle=False,
                **self.learn(*self._training_rows(training)),
            )

        folder = self.setup.store.model(self.signature(training.items, training.gold), build)
        self.model: Arrays = dict(np.load(folder / "combiner.npz"))

    def learn(self, rows: Floats, targets: Floats) -> Arrays:
        gains = np.array([information_gain(column, targets > 0) for column in rows.T])
        return {
            "weights": gains / gains.sum() if gains.any() else np.full(len(gains), 1 / len(gains))
        }

    def predict(self, rows: Floats) -> Floats:
        return rows @ self.model["weights"]

    def rank(self, document: Document) -> list[str]:
        candidates, rows = self._rows(document)
        spellings = list(candidates.values())
        order = np.argsort(-self.predict(rows).round(12), kind="stable")
        return [spellings[index] for index in order]

    def _rows(self, document: Document) -> tuple[dict[str, str], Floats]:
        rankings = [document.key.distinct(tagger.rank(document)) for tagger in self.taggers]
        candidates = {key: spelling for ranking in rankings for key, spelling in ranking.items()}
        places = [
            {key: place for place, key in enumerate(ranking, start=1)} for ranking in rankings
        ]
        rows = [[1 / place_of.get(key, np.inf) for place_of in places] for key in candidates]
        return candidates, np.array(rows).reshape(-1, len(self.taggers))

    def _training_rows(self, training: Training) -> tuple[Floats, Floats]:
        """Returns the features and the target of every training candidate.

        The target is the candidate's share of the votes, or 0 or 1 if the gold is a caption.
        """
        rows, targets = [], []
        for example in training.examples():
            if example.votes and self.reads(example.document.language):
                candidates, reciprocals = self._rows(example.document)
                counts = Tally(example.votes, example.document.key).counts
                total = counts.total() if len(example.votes) > 1 else 1
                rows.append(reciprocals)
                targets += [counts[key] / total for key in candidates]
        if not any(targets):
            raise Refusal(
                f"{self.name} learns from a gold, but no training item has a gold tag in its text. "
                "If the gold covers only the test split, cross-validate.",
                field="folds",
            )
        return np.concatenate(rows), np.array(targets)


class CombinedLinear(Combiner[CombinedParameters]):
    name = "combined-linear"
    summary = "The reciprocal ranks of flickr, wikipedia and pam, weighted by information gain."
    parameters_type = CombinedParameters


def information_gain(reciprocal_ranks: Floats, is_gold: NDArray[np.bool_]) -> float:
    from sklearn.metrics import mutual_info_score

    # The bins are ranks 1, 2, 3 to 4, 5 to 8 and so on. Unranked candidates have their own bin.
    bins = np.where(reciprocal_ranks > 0, np.frexp(reciprocal_ranks)[1], 2)
    return float(mutual_info_score(bins, is_gold))

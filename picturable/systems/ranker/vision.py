"""`ranker` with eyes: SigLIP finds the training pictures that look alike, and matches words to it.

A word's vector is costly, so only the ranker's best candidates are matched. A second, small model
then weighs each match against what the ranker already thought.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy

from picturable.images.features import Feature
from picturable.systems.base import Document, Tag
from picturable.systems.ranker.memory import TrainingRow
from picturable.systems.ranker.tagger import CandidateTable, Ranker, targets_of
from picturable.systems.ranker.text_features import Column
from picturable.text.keys import lemma

SHORTLIST = 25
MAX_HELD_OUT = 450
PROMPT = "a photo of {}."
# In standard deviations above the word's match with the training pictures.
CLEAR_MATCH = 2


def prompt_for(spelling: str) -> str:
    return PROMPT.format(lemma(spelling.casefold()))


class RankerVision(Ranker):
    name = "ranker-vision"
    summary = "ranker, and how well each word matches the picture, by SigLIP."
    looks_at = frozenset({Feature.SIGLIP})

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._weights = np.load(folder / "match.npy")

    def picture_of(self, document: Document) -> Column:
        return document.features(Feature.SIGLIP)

    def learn(
        self, tables: Sequence[CandidateTable], training_rows: Sequence[TrainingRow], folder: Path
    ) -> None:
        """The second model learns on items that the scorer behind their shortlists never saw."""
        from sklearn.linear_model import LogisticRegression

        super().learn(tables, training_rows, folder)
        every = max(4, -(-len(training_rows) // MAX_HELD_OUT))
        rest = [index for index in range(len(training_rows)) if index % every] or [0]
        scorer = self.scorer_of(
            [tables[each] for each in rest], [training_rows[each] for each in rest]
        )
        pictures = np.array([training_row.picture for training_row in training_rows])
        inputs, shares = [], []
        for table, training_row in zip(tables[::every], training_rows[::every], strict=True):
            best, rows = self._matches(
                table, scorer.predict(table.rows), training_row.picture, pictures
            )
            inputs.append(rows)
            shares.append(np.array(targets_of(table, training_row))[best])
        rows, share = np.concatenate(inputs), np.concatenate(shares)
        model = LogisticRegression(fit_intercept=False, max_iter=500)
        model.fit(np.tile(rows, (2, 1)), np.repeat([1, 0], len(rows)), np.append(share, 1 - share))
        np.save(folder / "match.npy", model.coef_[0])

    def chances(self, table: CandidateTable, document: Document) -> Column:
        chances = super().chances(table, document)
        best, rows = self._matches(table, chances, self.picture_of(document), self.memory.pictures)
        chances[best] = scipy.special.expit(rows @ self._weights)
        return chances

    def explain(self, document: Document) -> list[Tag]:
        document = replace(document, stored_features={Feature.SIGLIP: self.picture_of(document)})
        tags = super().explain(document)
        _, surprises = self._match(
            [tag.text for tag in tags], self.picture_of(document), self.memory.pictures
        )
        return [
            tag._replace(reasons=["seen in the picture", *tag.reasons[:2]])
            if z > CLEAR_MATCH
            else tag
            for tag, z in zip(tags, surprises, strict=True)
        ]

    def _match(
        self, spellings: list[str], picture: Column, others: Column
    ) -> tuple[Column, Column]:
        """Each word's cosine with the picture, and how unusual that is for the word."""
        words = self.setup.text_vectors(list(map(prompt_for, spellings)))
        cosines, usual = words @ picture, words @ others.T
        return cosines, (cosines - usual.mean(axis=1)) / usual.std(axis=1).clip(0.01)

    def _matches(
        self, table: CandidateTable, chances: Column, picture: Column, others: Column
    ) -> tuple[Column, Column]:
        """The shortlist, and a row of the second model's inputs for each of it."""
        best = np.argsort(-chances, kind="stable")[:SHORTLIST]
        cosines, surprises = self._match([table.spellings[each] for each in best], picture, others)
        size = max(len(best), 1)
        ahead, lifted = surprises - surprises.sum() / size, 50 * (cosines - cosines.sum() / size)
        names, verbs = (
            np.nan_to_num(table.rows[best, table.names.index(name)])
            for name in ("names:name", "syntax:verb")
        )
        is_own, odds = best < table.own, scipy.special.logit(chances[best].clip(1e-4, 1 - 1e-4))
        columns = [
            np.ones(len(best)),
            odds,
            surprises,
            ahead,
            lifted,
            surprises.clip(1),
            names,
            verbs,
        ]
        columns += [is_own, *(ahead * each for each in (names, verbs, is_own, odds))]
        return best, np.array(columns, float).T

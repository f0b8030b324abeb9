"""`ranker` with eyes: SigLIP finds the training pictures that look alike, and matches words to it.

A word's vector is costly, so only the ranker's best candidates are matched. A second, small model
then weighs each match against what the ranker already thought.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy

from picturable.images.features import Feature
from picturable.systems.base import Document, Tag
from picturable.systems.ranker.memory import TrainingRow
from picturable.systems.ranker.tables import CandidateTable, targets_of
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.ranker.text_features import Column
from picturable.systems.sight import PROMPT
from picturable.text.lemmas import likeliest_lemma

SHORTLIST_SIZE = 25
MAX_MATCHED_ITEMS = 450
# A word is "seen in the picture" if its match is this many standard deviations above its mean match
# with the training pictures.
CLEAR_MATCH_Z_SCORE = 2


def prompt_for(spelling: str) -> str:
    return PROMPT.format(likeliest_lemma(spelling.casefold()))


class RankerVision(Ranker):
    name = "ranker-vision"
    summary = "ranker, and how well each word matches the picture, by SigLIP."
    looks_at = frozenset({Feature.SIGLIP})
    is_english_only = True
    default_encoder = "minilm"

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._weights = np.load(folder / "match.npy")

    def picture_of(self, document: Document) -> Column:
        return document.features(Feature.SIGLIP)

    def learn_corrections(
        self, tables: Sequence[CandidateTable], training_rows: Sequence[TrainingRow], folder: Path
    ) -> list[Column]:
        from sklearn.linear_model import LogisticRegression

        chances = super().learn_corrections(tables, training_rows, folder)
        pictures = np.array([training_row.picture for training_row in training_rows])
        inputs, shares = [], []
        for index in range(0, len(tables), math.ceil(len(tables) / MAX_MATCHED_ITEMS)):
            best, rows = self._matches(tables[index], chances[index], pictures[index], pictures)
            inputs.append(rows)
            shares.append(np.array(targets_of(tables[index], training_rows[index]))[best])
        rows, share = np.concatenate(inputs), np.concatenate(shares)
        model = LogisticRegression(fit_intercept=False, max_iter=500)
        model.fit(np.tile(rows, (2, 1)), np.repeat([1, 0], len(rows)), np.append(share, 1 - share))
        np.save(folder / "match.npy", model.coef_[0])
        return chances

    def chances(self, table: CandidateTable, document: Document) -> Column:
        chances = super().chances(table, document)
        best, rows = self._matches(table, chances, self.picture_of(document), self.memory.pictures)
        chances[best] = scipy.special.expit(rows @ self._weights)
        return chances

    def explain(self, document: Document) -> list[Tag]:
        document = replace(document, stored_features={Feature.SIGLIP: self.picture_of(document)})
        tags = super().explain(document)
        _, z_scores = self._match(
            [tag.text for tag in tags], self.picture_of(document), self.memory.pictures
        )
        return [
            tag._replace(reasons=["seen in the picture", *tag.reasons[:2]])
            if z > CLEAR_MATCH_Z_SCORE
            else tag
            for tag, z in zip(tags, z_scores, strict=True)
        ]

    def _match(
        self, spellings: list[str], picture: Column, others: Column
    ) -> tuple[Column, Column]:
        """Returns each word's cosine with the picture, and its z-score among the other pictures."""
        words = self.setup.text_vectors(list(map(prompt_for, spellings)))
        cosines, usual = words @ picture, words @ others.T
        return cosines, (cosines - usual.mean(axis=1)) / usual.std(axis=1).clip(0.01)

    def _matches(
        self, table: CandidateTable, chances: Column, picture: Column, others: Column
    ) -> tuple[Column, Column]:
        """Returns the shortlist's indices, and the second model's inputs for each index."""
        best = np.argsort(-chances, kind="stable")[:SHORTLIST_SIZE]
        cosines, z_scores = self._match([table.spellings[index] for index in best], picture, others)
        size = max(len(best), 1)
        centred_z_scores = z_scores - z_scores.sum() / size
        centred_cosines = 50 * (cosines - cosines.sum() / size)
        names, verbs = (
            np.nan_to_num(table.rows[best, table.names.index(name)])
            for name in ("names:name", "syntax:verb")
        )
        is_own, log_odds = best < table.own, scipy.special.logit(chances[best].clip(1e-4, 1 - 1e-4))
        columns = [
            np.ones(len(best)),
            log_odds,
            z_scores,
            centred_z_scores,
            centred_cosines,
            z_scores.clip(1),
            names,
            verbs,
        ]
        columns += [
            is_own,
            *(centred_z_scores * factor for factor in (names, verbs, is_own, log_odds)),
        ]
        return best, np.array(columns, float).T

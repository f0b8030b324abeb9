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

from picturable.images import siglip
from picturable.systems.auto.keywords import matches
from picturable.systems.auto.keywords.matches import FEATURE
from picturable.systems.auto.keywords.scoring import SIGHT_STAGES, TEXT_STAGES
from picturable.systems.base import Document, Tag
from picturable.systems.ranker.memory import TrainingRow
from picturable.systems.ranker.regression import fitted_correction
from picturable.systems.ranker.tables import CandidateTable, targets_of
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.ranker.text_features import Column
from picturable.systems.sight import PROMPT
from picturable.text.languages import ENGLISH
from picturable.text.lemmas import likeliest_lemma

SHORTLIST_SIZE = 25
MAX_MATCHED_ITEMS = 450
RIDGE_PENALTY = 20
# This input of the second model is the ranker's own log odds.
LOG_ODDS = 1


class RankerVision(Ranker):
    name = "ranker-vision"
    summary = "auto-vision, corrected by what it learns from the gold."
    looks_at = frozenset({FEATURE})
    stages = (*TEXT_STAGES, *SIGHT_STAGES)
    default_encoder = "minilm"
    needs_text = False

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._weights = np.load(folder / "match.npy")

    def picture_of(self, document: Document) -> Column:
        return document.features(self.feature)

    def learn_corrections(
        self, tables: Sequence[CandidateTable], training_rows: Sequence[TrainingRow], folder: Path
    ) -> list[Column]:
        chances = super().learn_corrections(tables, training_rows, folder)
        pictures = np.array([training_row.picture for training_row in training_rows])
        inputs, shares = [], []
        for index in range(0, len(tables), math.ceil(len(tables) / MAX_MATCHED_ITEMS)):
            row = training_rows[index]
            best, rows = self._matches(
                tables[index], chances[index], row.picture, pictures, row.language
            )
            inputs.append(rows)
            shares.append(np.array(targets_of(tables[index], row))[best])
        rows = np.concatenate(inputs)
        weights = fitted_correction(rows, rows[:, LOG_ODDS], np.concatenate(shares), RIDGE_PENALTY)
        weights[LOG_ODDS] += 1
        np.save(folder / "match.npy", weights)
        return chances

    def chances(self, table: CandidateTable, document: Document) -> Column:
        chances = super().chances(table, document)
        picture, others = self.picture_of(document), self.memory.pictures
        best, rows = self._matches(table, chances, picture, others, document.language)
        chances[best] = scipy.special.expit(rows @ self._weights)
        return chances

    def explain(self, document: Document) -> list[Tag]:
        document = replace(document, stored_features={self.feature: self.picture_of(document)})
        return super().explain(document)

    def _match(
        self, spellings: list[str], picture: Column, others: Column, language: str
    ) -> tuple[Column, Column]:
        """Returns each word's cosine with the picture, and its z-score among the other pictures."""
        lemmas = [
            likeliest_lemma(word.casefold()) if language == ENGLISH else word for word in spellings
        ]
        if self.feature is FEATURE:
            words = matches.vectors_of(lemmas, language)
        else:
            words = siglip.text_vectors(map(PROMPT.format, lemmas))
        cosines, usual = words @ picture, words @ others.T
        return cosines, (cosines - usual.mean(axis=1)) / usual.std(axis=1).clip(0.01)

    def _matches(
        self, table: CandidateTable, chances: Column, picture: Column, others: Column, language: str
    ) -> tuple[Column, Column]:
        """Returns the shortlist's indices, and the second model's inputs for each index."""
        best = np.argsort(-chances, kind="stable")[:SHORTLIST_SIZE]
        # Nobody is recognised by their face.
        people = [n for n, word in enumerate(table.described.candidates) if word.may_be_a_person]
        best = best[~np.isin(best, people)]
        spellings = [table.spellings[index] for index in best]
        cosines, z_scores = self._match(spellings, picture, others, language)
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

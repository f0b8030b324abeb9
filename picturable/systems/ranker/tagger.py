"""A learned ranking of a text's words and phrases, and of the tags of similar texts.

It is in neither paper. The modules beside this one have its features and its scorer.
"""

import json
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from picturable.errors import Refusal
from picturable.measures.votes import Tally
from picturable.systems.auto.candidates import candidates_of
from picturable.systems.auto.spelling import spelling_of
from picturable.systems.auto.vision import AutoVisionParameters
from picturable.systems.base import Document, Example, System, Tag, Training
from picturable.systems.candidates import phrases_under
from picturable.systems.ranker import encoder
from picturable.systems.ranker.ensemble import NETWORKS_FILE, Ensemble
from picturable.systems.ranker.memory import Memory, Records, TrainingRow
from picturable.systems.ranker.reasons import reasons_for
from picturable.systems.ranker.scorer import Scorer
from picturable.systems.ranker.tables import (
    CandidateTable,
    folds_of,
    table_of,
    targets_of,
    training_tables,
)
from picturable.systems.ranker.text_features import (
    CandidateFeatures,
    Column,
    describe,
)
from picturable.systems.store import fingerprint
from picturable.text.indexes.frequencies import general_idf
from picturable.text.keys import KEY_VERSION

HELD_OUT_FOLDS = 3
MAX_TRAINING_ROWS = 6000


class RankerParameters(AutoVisionParameters):
    encoder: Literal["auto", "none", "minilm"] = Field(
        default="auto",
        description="minilm reads the text around the picture, and needs the vision extra. "
        "auto means minilm only for ranker-vision.",
    )


class Ranker(System[RankerParameters]):
    name = "ranker"
    summary = "auto, corrected by what it learns from the gold. The best without a download."
    parameters_type = RankerParameters
    learns = True
    needs_gold = True
    needs_votes = True
    default_encoder = "none"
    scorer: Scorer | Ensemble
    encoder_weights: Column | None = None
    languages: Sequence[str] = ()
    """The languages of the training items, once the model is loaded."""

    @property
    def uses(self) -> set[str]:
        return phrases_under(self.profile)

    @property
    def encoder_name(self) -> str:
        chosen = self.parameters.encoder
        return self.default_encoder if chosen == "auto" else chosen

    def fit(self, training: Training) -> None:
        phrases = [source.id for kind, source in self.setup.knowledge.items() if kind in self.uses]
        recipe = (self.profile, phrases, self.parameters.seed, training.items, training.gold)
        variant = [] if self.encoder_name == self.default_encoder else [self.encoder_name]
        name = f"{self.name}-{fingerprint(*recipe, *variant)}"
        self.load(self.setup.store.model(name, lambda folder: self.build(training, folder)))

    def load(self, folder: Path) -> None:
        """Loads a trained ranker. The folder is self-contained, so it can be copied elsewhere."""
        self.folder = folder
        self.memory = Memory(Records.load(folder))
        is_ensemble = (folder / NETWORKS_FILE).exists()
        self.scorer = Ensemble.load(folder) if is_ensemble else Scorer.load(folder)
        if (folder / encoder.WEIGHTS_FILE).exists():
            self.encoder_weights = np.load(folder / encoder.WEIGHTS_FILE)
        manifest = json.loads((folder / "manifest.json").read_bytes())
        self.key_version: int = manifest.get("key_version", 1)
        self.languages = manifest.get("languages", [])

    def reads(self, language: str) -> bool:
        """A trained ranker suggests tags that it has learnt, which suit only its own languages."""
        is_known = not self.languages or self.key_version == 1 or language in self.languages
        return is_known and super().reads(language)

    def build(self, training: Training, folder: Path) -> None:
        training_rows = self.training_rows(training)
        records = Records.of(training_rows)
        records.save(folder)
        tables = training_tables(training_rows, records, self.setup.checkpoint)
        self.scorer_of(tables, training_rows).save(folder)
        if self.encoder_name != "none" or self.looks_at:
            self.learn_corrections(tables, training_rows, folder)
        keys = {row.key for row in training_rows}
        manifest = {
            "system": self.name,
            "profile": self.profile,
            "key_version": min((key.version for key in keys), default=KEY_VERSION),
            "languages": sorted({key.language for key in keys}),
        }
        (folder / "manifest.json").write_text(json.dumps(manifest))

    def learn_corrections(
        self, tables: Sequence[CandidateTable], training_rows: Sequence[TrainingRow], folder: Path
    ) -> list[Column]:
        """Learns from the trees' errors on items that they have not seen.

        Returns those items' corrected chances.
        """
        chances = self.held_out_chances(tables, training_rows)
        if self.encoder_name == "none":
            return chances
        readings = [row.reading for row in training_rows]
        targets = list(map(targets_of, tables, training_rows))
        weights = encoder.fitted_weights(readings, chances, targets)
        np.save(folder / encoder.WEIGHTS_FILE, weights)
        return [encoder.corrected(*pair, weights) for pair in zip(chances, readings, strict=True)]

    def held_out_chances(
        self, tables: Sequence[CandidateTable], training_rows: Sequence[TrainingRow]
    ) -> list[Column]:
        folds, chances = folds_of(len(tables)) % HELD_OUT_FOLDS, {}
        for fold in np.unique(folds):
            rest = np.flatnonzero(folds != fold).tolist() or [0]
            scorer = self.scorer_of([tables[n] for n in rest], [training_rows[n] for n in rest])
            for index in np.flatnonzero(folds == fold).tolist():
                chances[index] = scorer.predict(tables[index].rows, tables[index].priors)
        return [chances[index] for index in sorted(chances)]

    def rank(self, document: Document) -> list[str]:
        table = self.table(document)
        return self.spellings(table, self.best(table, self.chances(table, document)), document)

    def explain(self, document: Document) -> list[Tag]:
        table = self.table(document)
        chances = self.chances(table, document)
        best = self.best(table, chances)
        if not best:
            return []
        contributions = self.scorer.contributions(table.rows[best], table.priors[best])
        spellings = self.spellings(table, best, document)
        return [
            Tag(spelling, float(chances[index]), reasons_for(table.names, table.rows[index], parts))
            for index, spelling, parts in zip(best, spellings, contributions, strict=True)
        ]

    def chances(self, table: CandidateTable, document: Document) -> Column:
        chances = self.scorer.predict(table.rows, table.priors)
        if self.encoder_weights is None:
            return chances
        reading = encoder.read(document, self.describe(document))
        return encoder.corrected(chances, reading, self.encoder_weights)

    def spellings(self, table: CandidateTable, best: list[int], document: Document) -> list[str]:
        """Spells the text's tags as `auto` does. A model of an earlier release keeps its way."""
        is_ensemble = isinstance(self.scorer, Ensemble)
        own = {} if is_ensemble else {one.key: one for one in candidates_of(document, self.profile)}
        return [
            spelling_of(own[table.keys[index]])
            if table.keys[index] in own
            else table.spellings[index]
            for index in best
        ]

    def best(self, table: CandidateTable, chances: Column) -> list[int]:
        allowed = chances[: table.own] if self.parameters.candidates == "text" else chances
        order = np.argsort(-allowed, kind="stable")[: self.parameters.k]
        return [index for index in order.tolist() if chances[index] >= self.parameters.threshold]

    def describe(self, document: Document) -> CandidateFeatures:
        return describe(document, self.profile, partial(general_idf, language=document.language))

    def picture_of(self, document: Document) -> Column:
        """Returns a unit vector for comparing pictures. If it is empty, only texts count."""
        return np.zeros(0, np.float32)

    def table(self, document: Document) -> CandidateTable:
        return table_of(self.describe(document), self.picture_of(document), self.memory)

    def training_rows(self, training: Training) -> list[TrainingRow]:
        training_rows: list[TrainingRow] = []
        stride = 1
        examples_with_votes = (example for example in training.examples() if example.votes)
        for number, example in enumerate(examples_with_votes):
            if number % stride == 0:
                training_rows.append(self._training_row(example))
            # A large training set is thinned evenly, to bound memory use.
            if len(training_rows) == MAX_TRAINING_ROWS:
                training_rows, stride = training_rows[::2], 2 * stride
        return training_rows

    def scorer_of(
        self, tables: Sequence[CandidateTable], training_rows: Sequence[TrainingRow]
    ) -> Scorer:
        targets = np.fromiter(chain.from_iterable(map(targets_of, tables, training_rows)), float)
        if not targets.any() or targets.min() == 1:
            raise Refusal(
                f"{self.name} needs training items whose texts have gold tags and other words. "
                "If the gold covers only the test split, run with --folds."
            )
        rows = np.concatenate([table.rows for table in tables])
        priors = np.concatenate([table.priors for table in tables])
        return Scorer.trained(rows, priors, targets, self.parameters.seed, self.setup.checkpoint)

    def _training_row(self, example: Example) -> TrainingRow:
        has_phrases = bool(phrases_under(self.profile))
        tally = Tally(
            [[tag for tag in tags if has_phrases or " " not in tag] for tags in example.votes],
            example.document.key,
        )
        shares = {tag_key: count / len(example.votes) for tag_key, count in tally.counts.items()}
        document, described = example.document, self.describe(example.document)
        reads = self.encoder_name != "none"
        reading = encoder.read(document, described) if reads else encoder.UNREAD
        picture = self.picture_of(document)
        return TrainingRow(described, picture, shares, tally.spellings, tally.key, reading)

"""A learned ranking of a text's words and phrases, and of the tags of similar texts.

It is in neither paper. The modules beside this one have its features and its scorer.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np
import scipy
from pydantic import Field

from picturable.errors import Refusal
from picturable.images.features import Feature
from picturable.measures.votes import Tally
from picturable.systems import key_1
from picturable.systems.auto import stops
from picturable.systems.auto.keywords import general
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.auto.keywords.matches import FEATURE, Matches
from picturable.systems.auto.keywords.scoring import SIGHT_STAGES, TEXT_STAGES, scored_keywords
from picturable.systems.auto.reasons import reasons_for
from picturable.systems.auto.spelling import spelling_of
from picturable.systems.auto.vision import AutoVisionParameters
from picturable.systems.auto.weights import weights_of
from picturable.systems.auto.words import scored_words
from picturable.systems.base import Document, Example, System, Tag, Training
from picturable.systems.candidates import phrases_under
from picturable.systems.ranker import encoder, regression
from picturable.systems.ranker.manifest import Manifest
from picturable.systems.ranker.memory import Memory, Records, TrainingRow
from picturable.systems.ranker.reasons import learnt_reasons
from picturable.systems.ranker.regression import Regression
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
from picturable.text.keys import KEY_VERSION
from picturable.text.profiles import Profile

HELD_OUT_FOLDS = 3
MAX_TRAINING_ROWS = 6000
# With fewer gold tags than this, trees learn noise and can rank worse than their start.
MIN_TAGS_FOR_TREES = 5000
UNFAMILIAR_SHARE = 0.1


class RankerParameters(AutoVisionParameters):
    encoder: Literal["auto", "none", "minilm"] = Field(
        default="auto",
        description="minilm reads the text around the picture. "
        "auto means minilm only for ranker-vision.",
    )


class Ranker(System[RankerParameters]):
    name = "ranker"
    summary = "auto, corrected by what it learns from the gold."
    parameters_type = RankerParameters
    learns = True
    needs_gold = True
    needs_votes = True
    default_encoder = "none"
    stages: tuple[str, ...] = TEXT_STAGES
    feature = FEATURE
    scorer: Scorer | Regression
    least_familiarity = 0.0
    encoder_weights: Column | None = None
    languages: Sequence[str] = ()
    """The languages of the training items, once the model is loaded."""

    @cached_property
    def prior(self) -> dict[str, Any]:
        """The weights that the trees correct. A loaded model has those that it was trained with."""
        if self.profile is Profile.CONTENT_WORDS:
            return weights_of(self.profile)
        return {stage: weights_of(stage) for stage in self.stages}

    def scored(self, document: Document) -> list[KeywordCandidate]:
        """The candidates with their priors. Only the weights of keywords come in stages."""
        if "bias" in self.prior:
            return scored_words(document, self.profile, self.prior)
        return scored_keywords(document, self.prior, Matches(document) if self.sees_first else None)

    @property
    def sees_first(self) -> bool:
        """Whether the priors are those of `auto-vision`."""
        return set(SIGHT_STAGES) <= self.prior.keys()

    @property
    def encoder_name(self) -> str:
        chosen = self.parameters.encoder
        return self.default_encoder if chosen == "auto" else chosen

    def fit(self, training: Training) -> None:
        inputs = (self.profile, self.prior, self.parameters.seed, self.encoder_name, self.feature)
        name = f"{self.name}-{fingerprint(*inputs, training.items, training.gold)}"
        self.load(self.setup.store.model(name, lambda folder: self.build(training, folder)))

    def load(self, folder: Path) -> None:
        """Loads a trained ranker. The folder is self-contained, so it can be copied elsewhere."""
        self.folder, manifest = folder, Manifest.load(folder)
        self.prior, self.languages = manifest.prior, manifest.languages
        self.feature = Feature(manifest.feature)
        self.memory, self.least_familiarity = Memory(Records.load(folder)), manifest.familiarity
        has_trees = not (folder / regression.FILE_NAME).exists()
        self.scorer = (Scorer if has_trees else Regression).load(folder)
        if manifest.key_version == 1:
            self.memory, self.scorer = key_1.open_ranker(folder)
        if (folder / encoder.WEIGHTS_FILE).exists():
            self.encoder_weights = np.load(folder / encoder.WEIGHTS_FILE)

    def is_trained_like(self, parameters: Mapping[str, Any]) -> bool:
        """Whether a model that was trained with those parameters is this system's model too."""
        other = self.parameters_type.model_validate(parameters)
        return (other.seed, other.encoder) == (self.parameters.seed, self.parameters.encoder)

    def reads(self, language: str) -> bool:
        """A trained ranker suggests tags that it has learnt, which suit only its own languages."""
        return (not self.languages or language in self.languages) and super().reads(language)

    def build(self, training: Training, folder: Path) -> None:
        training_rows = self.training_rows(training)
        records = Records.of(training_rows)
        records.save(folder)
        tables = training_tables(training_rows, records, self.setup.checkpoint)
        self.scorer_of(tables, training_rows).save(folder)
        if self.encoder_name != "none" or self.looks_at:
            self.learn_corrections(tables, training_rows, folder)
        languages = sorted({row.language for row in training_rows})
        manifest = Manifest(self.name, self.profile, self.prior, languages, KEY_VERSION)
        familiarity = float(np.quantile([table.familiarity for table in tables], UNFAMILIAR_SHARE))
        manifest._replace(feature=self.feature, familiarity=familiarity).save(folder)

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
        return [tag.text for tag in self.explain(document)]

    def explain(self, document: Document) -> list[Tag]:
        table = self.table(document)
        chances = self.chances(table, document)
        # What one album teaches says little about another, so there it keeps to its start.
        if table.familiarity < self.least_familiarity:
            trust = (table.familiarity / self.least_familiarity) ** 2
            learnt = scipy.special.logit(chances.clip(1e-6, 1 - 1e-6))
            chances = scipy.special.expit(trust * learnt + (1 - trust) * table.priors)
        best = self.best(table, chances)
        return [self._tag(table, index, float(chances[index]), document) for index in best]

    def is_at_home(self, document: Document) -> bool:
        """Whether the text is at all like those of the training."""
        return self.table(document).familiarity >= self.least_familiarity / 2

    def _tag(self, table: CandidateTable, index: int, chance: float, document: Document) -> Tag:
        """The text's tags are spelt as by `auto`, and the others as in the training gold."""
        learnt = learnt_reasons(dict(zip(table.names, table.rows[index], strict=True)))
        if index >= table.own:
            keyword = general.by_key(document.language).get(table.keys[index])
            return Tag(table.spellings[index], chance, learnt, keyword.kind if keyword else None)
        word = table.described.candidates[index]
        return Tag(
            word.spelling or spelling_of(word), chance, reasons_for(word) + learnt, word.kind
        )

    def chances(self, table: CandidateTable, document: Document) -> Column:
        chances = self.scorer.predict(table.rows, table.priors)
        if self.encoder_weights is None:
            return chances
        reading = encoder.read(document, table.described)
        return encoder.corrected(chances, reading, self.encoder_weights)

    def best(self, table: CandidateTable, chances: Column) -> list[int]:
        words, allowed = table.described.candidates, list(range(len(chances)))
        if self.parameters.candidates == "text":
            allowed = [index for index, word in enumerate(words) if word.mentions]
        wanted = {
            n for n, index in enumerate(allowed) if index < table.own and words[index].is_wanted
        }
        stop = stops.FOR_SEEN_KEYWORDS if self.sees_first else stops.FOR_KEYWORDS
        stop = stops.NEVER if "bias" in self.prior else stop
        best = (allowed[n] for n in stop.best(chances[allowed].tolist(), wanted, self.parameters.k))
        return [index for index in best if chances[index] >= self.parameters.threshold]

    def describe(self, document: Document) -> CandidateFeatures:
        return describe(document, self.scored(document))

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
    ) -> Scorer | Regression:
        targets = np.fromiter(chain.from_iterable(map(targets_of, tables, training_rows)), float)
        if not targets.any() or targets.min() == 1:
            raise Refusal(
                f"{self.name} needs training items whose texts have gold tags and other words. "
                "If the gold covers only the test split, cross-validate.",
                field="folds",
            )
        rows = np.concatenate([table.rows for table in tables])
        priors = np.concatenate([table.priors for table in tables])
        if targets.sum() < MIN_TAGS_FOR_TREES:
            return Regression.trained(rows, priors, targets)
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
        return TrainingRow(described, picture, shares, tally.spellings, document.language, reading)

"""Annotators' competence, by MACE (Hovy et al. 2013), with no gold to go by.

In MACE, an annotator either knows a label or guesses it, and competence is the chance of knowing.
There an item has one true label. Here it has many, so a known label is drawn from those that the
item's other annotators knew, or is a new one. Nobody's own answer is evidence for itself.
"""

from array import array
from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple

import numpy as np

ROUNDS = 20
# Guessing is compared with this competence, which nearly every careful annotator exceeds.
MODEST_COMPETENCE = 0.7


class Competence(NamedTuple):
    estimate: float
    """From 0, for someone who only guesses, to 1."""
    log_odds: float
    """How much likelier the answers are with some competence than with none. 0 is no evidence."""


class Labels:
    """The labels that people gave to questions, such as the words for a picture."""

    def __init__(self) -> None:
        self._people: dict[int, int] = {}
        self._question_count = self._label_count = self._answer_count = 0
        # Each of these has an entry for every label that someone gave.
        self._person, self._question, self._label, self._answer = (array("i") for _ in range(4))
        self._chance = array("f")

    def add(self, answers: Mapping[int, Mapping[Hashable, float]]) -> None:
        """Adds one question. Each person's labels map to the chance of guessing them."""
        numbers: dict[Hashable, int] = {}
        for person, chances in answers.items():
            for label, chance in chances.items():
                self._person.append(self._people.setdefault(person, len(self._people)))
                self._question.append(self._question_count)
                self._label.append(self._label_count + numbers.setdefault(label, len(numbers)))
                self._answer.append(self._answer_count)
                self._chance.append(chance)
            self._answer_count += 1
        self._question_count += 1
        self._label_count += len(numbers)

    def competences(self, ignored: Collection[int] = ()) -> dict[int, Competence]:
        """The labels of `ignored` people are assessed, but are no evidence on anyone else."""
        if not self._people:
            return {}
        person, question, label, answer, chance = map(
            np.asarray, (self._person, self._question, self._label, self._answer, self._chance)
        )
        is_heard = np.array([name not in ignored for name in self._people])[person]
        # As many labels as one answer has are set aside for what nobody else has given.
        unseen = len(person) / self._answer_count
        estimate, known = np.full(len(self._people), MODEST_COMPETENCE), np.ones(len(person))
        for _ in range(ROUNDS):
            weight = known * is_heard
            same = np.bincount(label, weight)[label] - weight
            total = np.bincount(question, weight)[question] - np.bincount(answer, weight)[answer]
            ratio = (same / chance + unseen) / (total + unseen)
            known = estimate[person] * ratio / (estimate[person] * ratio + 1 - estimate[person])
            estimate = (np.bincount(person, known) + 0.5) / (np.bincount(person) + 1)
        log_odds = np.bincount(person, np.log(MODEST_COMPETENCE * ratio + 1 - MODEST_COMPETENCE))
        return {
            name: Competence(float(estimate[number]), float(log_odds[number]))
            for name, number in self._people.items()
        }

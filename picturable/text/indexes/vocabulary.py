"""A controlled vocabulary: preferred labels, with their synonyms and their broader terms."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from picturable.errors import Refusal
from picturable.text.keys import Key
from picturable.text.languages import name_of

MAX_TERMS, MAX_TERM_LENGTH = 500_000, 300
ANY_LANGUAGE = ""
FILE_NAME = "vocabulary.json"
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_PAIR = re.compile(r"(\w+) & (\w+)")

Chooser = Callable[[Sequence[str]], int]


class Concept(NamedTuple):
    labels: dict[str, str]
    """The preferred label, by language."""
    synonyms: dict[str, list[str]]
    broader: int | None = None
    """The position of the broader concept in the vocabulary."""


class Sense(NamedTuple):
    label: str
    description: str
    """The label with a synonym and its broader term, if it has those."""


class Vocabulary:
    """With a `language`, terms are given in that language, and otherwise in the text's."""

    def __init__(self, concepts: Sequence[Concept], language: str = ANY_LANGUAGE) -> None:
        self.concepts, self.language = concepts, language
        self._terms: dict[str, Terms] = {}

    @classmethod
    def load(cls, folder: Path, language: str) -> Self:
        rows = json.loads((folder / FILE_NAME).read_bytes())
        return cls(list(map(Concept._make, rows)), language)

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_text(json.dumps(self.concepts))

    def for_texts_in(self, language: str) -> "Terms":
        if language not in self._terms:
            self._terms[language] = Terms(self.concepts, Key(language), self.language or language)
        return self._terms[language]


class Terms:
    """A vocabulary as it serves the texts of one language."""

    def __init__(self, concepts: Sequence[Concept], key: Key, label_language: str) -> None:
        self._concepts, self._key, self._label_language = concepts, key, label_language
        self.labels = {
            number: label
            for number, concept in enumerate(concepts)
            if (label := concept.labels.get(label_language) or concept.labels.get(ANY_LANGUAGE))
        }
        if not self.labels:
            known = sorted({language for concept in concepts for language in concept.labels})
            raise Refusal(
                f"The vocabulary has no labels in {name_of(label_language)}. "
                f"It has: {', '.join(known)}."
            )

    def label_for(self, spelling: str) -> str | None:
        number = self._find(spelling)
        return None if number is None else self.labels[number]

    def senses_of(self, spelling: str) -> list[Sense]:
        """Returns the terms that differ from the spelling only by a qualifier, or in its form."""
        return [
            Sense(self.labels[number], self._description(number))
            for number in self._senses.get(self._key(spelling), ())
        ]

    def path_of(self, spelling: str, choose: Chooser | None = None) -> tuple[str, ...]:
        """Returns the spelling after its broader terms, the broadest first.

        If several terms have the spelling, `choose` is given a description of each.
        """
        chain, number = [], self._find(spelling)
        senses = self._senses.get(self._key(spelling), [])
        homonyms = [one for one in senses if self.labels[one] == spelling]
        if choose and len(homonyms) > 1:
            number = homonyms[choose(list(map(self._description, homonyms)))]
        # Real thesauri have cycles.
        while number is not None and number not in chain:
            chain.append(number)
            number = self._concepts[number].broader
        broader = [self.labels[number] for number in chain[:0:-1] if number in self.labels]
        return (*broader, spelling)

    def matching(self, typed: str, count: int) -> list[tuple[str, str]]:
        """Returns labels for someone who is typing, each with the name that matched."""
        start, found = typed.casefold(), dict[int, str]()
        names = [(name, number) for name, number in self._by_name.items() if start in name]
        names.sort(key=lambda pair: (not pair[0].startswith(start), len(pair[0])))
        for name, number in names:
            found.setdefault(number, name)
        return [(self.labels[number], name) for number, name in islice(found.items(), count)]

    def _description(self, number: int) -> str:
        concept = self._concepts[number]
        broader = [] if concept.broader is None else [self.labels.get(concept.broader, "")]
        synonyms = [name for names in concept.synonyms.values() for name in names[:1]]
        return ", ".join([self.labels[number], *synonyms[:1], *broader])

    def _find(self, spelling: str) -> int | None:
        """The very spelling counts before another form of it, which keeps Glass from Glasses."""
        spelling_key = self._key(spelling)
        number = self._by_name.get(spelling.casefold(), self._by_key.get(spelling_key))
        senses = self._senses.get(spelling_key, [])
        # Of several senses, none is better than a wrong one.
        number = senses[0] if number is None and len(senses) == 1 else number
        return self._by_half.get(spelling_key) if number is None and not senses else number

    @cached_property
    def _by_half(self) -> dict[str, int]:
        """ "Castles & palaces" is the term for either."""
        pairs = (
            (_PAIR.fullmatch(label), number) for number, label in reversed(self.labels.items())
        )
        return {self._key(half): number for pair, number in pairs if pair for half in pair.groups()}

    @cached_property
    def _senses(self) -> dict[str, list[int]]:
        senses = defaultdict(list)
        for number, label in self.labels.items():
            senses[self._key(_QUALIFIER.sub("", label))].append(number)
        return senses

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name.casefold(): number for name, number in reversed(list(self._names()))}

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {self._key(name): number for name, number in reversed(list(self._names()))}

    def _names(self) -> Iterator[tuple[str, int]]:
        """Yields all names of the terms. Where two terms share a name, the earlier counts."""
        languages = dict.fromkeys([self._key.language, self._label_language, ANY_LANGUAGE])
        for language in languages:
            for number in self.labels:
                if label := self._concepts[number].labels.get(language):
                    yield label, number
            for number in self.labels:
                for synonym in self._concepts[number].synonyms.get(language, ()):
                    yield synonym, number

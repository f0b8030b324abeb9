"""Telling names from plain nouns, where a capital may only be that of a heading or a sentence."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from picturable.systems.auto.keywords import entities, general, picturability
from picturable.systems.auto.keywords.credits import CREDIT
from picturable.systems.auto.keywords.entities import place_noun
from picturable.systems.base import Kind
from picturable.text import english
from picturable.text.analysis import Analysis
from picturable.text.keys import key
from picturable.text.languages import ENGLISH, LANGUAGES, UNSPACED_LANGUAGES
from picturable.text.lemmas import NOUNS_HAVE_CAPITALS
from picturable.text.phrases import MAX_WORDS, TITLES
from picturable.text.profiles import NOUNS, is_meaningful

# Each token has one of these letters. A doubtful word is a common one with a capital that says
# nothing, and a front word is one that only begins a name.
NAME, DOUBTFUL, FRONT, PARTICLE, NUMBER, OTHER = "P", "D", "F", "L", "9", " "
PARTICLES = frozenset(
    "al el da de del della di do dos du la le van von der den bin ibn upon".split()
)
INNER_WORDS = frozenset("'s ’s . & - of the on am an im ob auf zu für aan sur en".split())
BEGIN_PLACES = ("New", "North", "South", "East", "West")
ALSO_SURNAMES = frozenset("bishop judge justice king pope prince queen".split())
MAX_WORDS_OF_A_HEADING = 25
_NAME = re.compile("F*P[PD]*(?:L{1,2}F*[PD]+)*9?|D+L{1,2}P[PD]*|D{3,}")
_GERMAN_NAME = re.compile("F+[DP]|P+(?:L{1,3}P+)*")
_CALENDAR = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:jan|febr)uary|march|april|may|june|july|august"
    r"|(?:septem|octo|novem|decem)ber|(?:jan|feb|aug|sept?|oct|nov|dec)\.?|bce?|ce|ad|cc|by(?:-\w+)*"
)


class Words:
    """A text's tokens, with those that form names and those that are plain nouns."""

    def __init__(self, source: Analysis) -> None:
        self.source, self.tokens = source, source.tokens
        self.spellings = list(map(source.spelling, source.tokens))

    @cached_property
    def names(self) -> list[range]:
        """The tokens of each whole name."""
        letters = "".join(
            OTHER if index in self._credits else self._recognised.get(index) or self._letter(index)
            for index in range(len(self.tokens))
        )
        pattern = _GERMAN_NAME if self.source.language in NOUNS_HAVE_CAPITALS else _NAME
        names = []
        for stretch in self._stretches(letters):
            for match in pattern.finditer(letters, stretch.start, stretch.stop):
                is_sure = set(match[0]) != {DOUBTFUL} or self._is_place_noun(match.end() - 1)
                if is_sure and (name := self._without_titles(range(*match.span()))):
                    names.append(name)
        return [name for name in names if len(name) <= MAX_WORDS]

    def is_noun(self, index: int) -> bool:
        token, word = self.tokens[index], self.spellings[index].lower()
        if index in self._credits or not is_meaningful(self.source, token):
            return False
        if self.source.language != ENGLISH:
            return token.pos == "NOUN" or (token.pos == "PROPN" and self.is_listed(index))
        if _CALENDAR.fullmatch(word) or not word.replace("-", "").isalpha():
            return False
        if english.is_a_participle(word):
            return False
        if self.is_listed(index):
            return token.pos in NOUNS or (self.is_in_heading[index] and token.pos != "ADJ")
        is_guess = self.is_in_heading[index] or token.pos == "PROPN"
        is_other = english.may_be_an_adjective(word) if is_guess else False
        return token.pos in NOUNS and not (is_other or english.is_no_noun(word))

    def has_own_capital(self, index: int) -> bool:
        is_free = not (self.is_in_heading[index] or self._opens_sentence(index))
        return is_free and self.spellings[index][0].isupper()

    def is_listed(self, index: int) -> bool:
        return self.source.key(self.spellings[index]) in general.by_key(self.source.language)

    def are_joined(self, first: int, last: int) -> bool:
        pairs = zip(self.tokens[first:last], self.tokens[first + 1 : last + 1], strict=True)
        return all(self.source.are_joined(*pair) for pair in pairs)

    @cached_property
    def is_in_heading(self) -> list[bool]:
        """Whether each token is in a short line whose every telling word has a capital."""
        lines: list[list[int]] = []
        for index, token in enumerate(self.tokens):
            if not index or "\n" in self.source.text[self.tokens[index - 1].end : token.start]:
                lines.append([])
            lines[-1].append(index)
        return [is_heading for line in lines for is_heading in [self._is_heading(line)] * len(line)]

    @cached_property
    def _credits(self) -> set[int]:
        return {
            index
            for match in CREDIT.finditer(self.source.text)
            for index in self._within(*match.span())
        }

    @cached_property
    def _recognised(self) -> dict[int, str]:
        """The letters of the tokens that the language's model takes for one name."""
        letters: dict[int, str] = {}
        for start, end, label in entities.entities_in(self.source.cased, self.source.language):
            capitals = [
                index for index in self._within(start, end) if self._may_be_in_a_name(index)
            ]
            if len(capitals) > 1 and self._is_credible(capitals, entities.KINDS.get(label)):
                name = range(capitals[0], capitals[-1] + 1)
                links = {self.spellings[index].lower() for index in name if index not in capitals}
                if links <= INNER_WORDS | PARTICLES and "\n" not in self.source.text[start:end]:
                    letters |= {index: NAME if index in capitals else PARTICLE for index in name}
        return letters

    def _within(self, start: int, end: int) -> range:
        first, last = (
            bisect_left(self.tokens, at, key=lambda token: token.start) for at in (start, end)
        )
        return range(first, last)

    def _may_be_in_a_name(self, index: int) -> bool:
        is_proper = self.tokens[index].pos == "PROPN" or not self._opens_sentence(index)
        return is_proper and self.spellings[index][0].isupper()

    def _is_credible(self, tokens: list[int], kind: Kind | None) -> bool:
        """A heading's capitals mislead the model, so there it counts only for a person's name."""
        if not self.is_in_heading[tokens[0]]:
            return kind is not None
        words = (self.spellings[index].lower() for index in tokens)
        return kind == Kind.PERSON and not all(map(_is_common, words))

    def _is_heading(self, line: list[int]) -> bool:
        words = [self.spellings[index] for index in line if not self.tokens[index].is_stop]
        if self.source.language in NOUNS_HAVE_CAPITALS:
            return "".join(words).isupper()
        initials = [word[0] for word in words if word[0].isalpha() and word not in PARTICLES]
        return len(line) <= MAX_WORDS_OF_A_HEADING and all(map(str.isupper, initials))

    def _letter(self, index: int) -> str:
        word, language = self.spellings[index], self.source.language
        links = LANGUAGES[language].links.split() if language in LANGUAGES else []
        if word in PARTICLES or word in links or word.rstrip("-'’") in PARTICLES:
            # "Of" joins "Isle of Mull", but not "Picture of Anna".
            is_loose = (
                word == "of" and self.is_in_heading[index] and not self._is_place_noun(index - 1)
            )
            return OTHER if is_loose else PARTICLE
        is_of_the = self.spellings[max(index - 1, 0) : index + 1] == ["of", "the"]
        if is_of_the or self._is_inner_apostrophe(index):
            return PARTICLE
        if re.fullmatch(r"[1-9]\d?", word):
            return NUMBER if language == ENGLISH else OTHER
        if language == ENGLISH:
            return self._english_letter(index)
        token = self.tokens[index]
        if token.pos == "PROPN" and language in NOUNS_HAVE_CAPITALS and self.is_listed(index):
            return DOUBTFUL
        if token.pos == "PROPN":
            return NAME if is_meaningful(self.source, token) and not word.islower() else OTHER
        if not word[0].isupper() or self._opens_sentence(index) or self.is_in_heading[index]:
            return OTHER
        if language in NOUNS_HAVE_CAPITALS:
            if self.spellings[max(index - 2, 0) : index] == ["von", "der"] and not _is_german(word):
                return NAME
            return {"ADJ": FRONT, "NOUN": DOUBTFUL}.get(token.pos, OTHER)
        return (
            NAME if token.pos in ("NOUN", "ADJ") and language not in UNSPACED_LANGUAGES else OTHER
        )

    def _english_letter(self, index: int) -> str:
        word, token = self.spellings[index], self.tokens[index]
        if not re.match(r"(?:[a-z]{2}-)?[A-ZÀ-ÞĀ-Ž]", word) or _CALENDAR.fullmatch(word.lower()):
            return OTHER
        if self.is_in_heading[index] or self._opens_sentence(index):
            if token.is_stop:
                return OTHER
            if not _is_common(word.lower()):
                return FRONT if token.pos == "ADJ" else NAME
            begins_name = self._is_place_noun(index) or word in BEGIN_PLACES
            is_spelt_so = token.pos == "PROPN" and not self.is_in_heading[index]
            return (
                FRONT
                if (begins_name or is_spelt_so) and self._is_before_a_name(index)
                else DOUBTFUL
            )
        if token.is_stop and (len(word) == 1 or not word.isupper()):
            is_numeral = re.fullmatch("[IVX]+", word) and self.tokens[index - 1].pos == "PROPN"
            return DOUBTFUL if is_numeral else OTHER
        keyword = general.by_key(ENGLISH).get(self.source.key(word))
        if keyword and keyword.names[ENGLISH] != keyword.names[ENGLISH].lower():
            return FRONT if self._is_before_a_name(index) else DOUBTFUL
        if token.pos == "NOUN" and word.isupper() and picturability.rated(word):
            return DOUBTFUL
        return FRONT if token.pos == "ADJ" else NAME

    def _is_inner_apostrophe(self, index: int) -> bool:
        """True in "Rub' al Khali" and "Arthur's Seat", but not in "London's Tower Bridge"."""
        following, after = (*self.spellings[index + 1 : index + 3], "", "")[:2]
        if self.spellings[index] in ("'s", "’s"):
            return following.istitle() and not after.istitle() and _is_common(following.lower())
        return self.spellings[index] in ("'", "’") and following.partition("-")[0] in PARTICLES

    def _is_before_a_name(self, index: int) -> bool:
        following = self.spellings[index + 1 : index + 2]
        if not following or not following[0][0].isupper():
            return False
        return not self.is_in_heading[index] or not _is_common(following[0].lower())

    def _is_place_noun(self, index: int) -> bool:
        return place_noun(self.spellings[index], self.source.key)

    def _opens_sentence(self, index: int) -> bool:
        before = self.spellings[max(index - 2, 0) : index]
        is_first = not index or self.tokens[index - 1].sentence != self.tokens[index].sentence
        gap = (
            self.source.text[self.tokens[index - 1].end : self.tokens[index].start] if index else ""
        )
        return is_first or "\n" in gap or before[-1] in (".", ":", "!", "?", "“", '"', "-", "–")

    def _stretches(self, letters: str) -> Iterator[range]:
        for run in re.finditer(f"[^{OTHER}]+", letters):
            start = run.start()
            for index in range(start + 1, run.end()):
                sides = {self._recognised.get(index - 1), self._recognised.get(index)}
                is_linked = PARTICLE in sides or self._is_inner_apostrophe(index)
                if not (is_linked or self.are_joined(index - 1, index)):
                    yield range(start, index)
                    start = index
            yield range(start, run.end())

    def _without_titles(self, name: range) -> range:
        """ "Prime Minister Tony Blair" is "Tony Blair", and "President" alone is no name."""
        if self.source.language != ENGLISH or self._is_place_noun(name[-1]):
            return name
        titles = [index for index in name if self._is_title(index, name)]
        rest = range(titles[-1] + 1, name.stop) if titles else name
        is_plain = len(rest) > 1 and all(
            english.may_be_a_noun(self.spellings[n].lower()) for n in rest
        )
        return name if rest and (is_plain or not self.spellings[rest[0]][0].isupper()) else rest

    def _is_title(self, index: int, name: range) -> bool:
        """ "King" is no title in "Martin Luther King"."""
        word = self.spellings[index].lower().removesuffix("-elect")
        follows_a_name = index > name.start and self.tokens[index - 1].pos != "ADJ"
        return word in TITLES and not (word in ALSO_SURNAMES and follows_a_name)


def _is_german(noun: str) -> bool:
    import simplemma

    return simplemma.is_known(noun, "de")


def _is_common(word: str) -> bool:
    if word.isalpha() and english.is_known(word):
        return not english.is_only_a_name(word) or word in general.by_key(ENGLISH)
    parts = word.split("-")
    if len(parts) > 1 and key(word) in general.by_key(ENGLISH):
        return True
    is_rated = picturability.rated(english.uninflected(word)) is not None
    return is_rated or (len(parts) > 1 and all(map(english.is_known, parts)))

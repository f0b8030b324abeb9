"""Telling names from plain nouns, where a capital may only be that of a heading or a sentence."""

import re
from collections.abc import Iterator
from functools import cached_property

from picturable.systems.auto.keywords import general, picturability
from picturable.systems.auto.keywords.entities import place_noun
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
MAX_WORDS_OF_A_HEADING = 25
_NAME = re.compile("F*P[PD]*(?:L{1,2}[PD]+)*9?|D+L{1,2}P[PD]*|D{3,}")
_GERMAN_NAME = re.compile("F+[DP]|P+(?:L{1,2}P+)*")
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
        letters = "".join(map(self._letter, range(len(self.tokens))))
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
        if not is_meaningful(self.source, token):
            return False
        if self.source.language != ENGLISH:
            return token.pos == "NOUN"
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

    def _is_heading(self, line: list[int]) -> bool:
        words = [self.spellings[index] for index in line if not self.tokens[index].is_stop]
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
        if self._is_inner_apostrophe(index):
            return PARTICLE
        if re.fullmatch(r"[1-9]\d?", word):
            return NUMBER if language == ENGLISH else OTHER
        if language == ENGLISH:
            return self._english_letter(index)
        token = self.tokens[index]
        if token.pos == "PROPN":
            return NAME if is_meaningful(self.source, token) and not word.islower() else OTHER
        if not word[0].isupper() or self._opens_sentence(index) or self.is_in_heading[index]:
            return OTHER
        if language in NOUNS_HAVE_CAPITALS:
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
            begins_name = self._is_place_noun(index) or word in (
                "New",
                "North",
                "South",
                "East",
                "West",
            )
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
        """True for that of "Rub' al Khali"."""
        following = "".join(self.spellings[index + 1 : index + 2]).partition("-")[0]
        return self.spellings[index] in ("'", "’") and following in PARTICLES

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
                if not (self.are_joined(index - 1, index) or self._is_inner_apostrophe(index)):
                    yield range(start, index)
                    start = index
            yield range(start, run.end())

    def _without_titles(self, name: range) -> range:
        """ "Prime Minister Tony Blair" is "Tony Blair", and "President" alone is no name."""
        if self.source.language != ENGLISH or self._is_place_noun(name[-1]):
            return name
        titles = [index for index in name if self.spellings[index].lower() in TITLES]
        rest = range(titles[-1] + 1, name.stop) if titles else name
        is_plain = len(rest) > 1 and all(
            english.may_be_a_noun(self.spellings[n].lower()) for n in rest
        )
        return name if rest and (is_plain or not self.spellings[rest[0]][0].isupper()) else rest


def _is_common(word: str) -> bool:
    if word.isalpha() and english.is_known(word):
        return not english.is_only_a_name(word) or word in general.by_key(ENGLISH)
    parts = word.split("-")
    if len(parts) > 1 and key(word) in general.by_key(ENGLISH):
        return True
    is_rated = picturability.rated(english.uninflected(word)) is not None
    return is_rated or (len(parts) > 1 and all(map(english.is_known, parts)))

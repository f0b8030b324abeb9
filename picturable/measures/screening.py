"""Signs that someone's answers need a person's look. A sign is never a verdict."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import fmean, median, median_low
from typing import NamedTuple

from picturable.measures.competence import Competence, Labels
from picturable.measures.copying import FOR_MARKS, FOR_TAGS, Copy, Pairs
from picturable.text.keys import Key
from picturable.text.languages import UNSPACED_LANGUAGES

# More answers than this add memory, and no certainty.
MAX_ANSWERS_COMPARED = 60
SECONDS_PER_TAG, SECONDS_PER_MARK = 0.8, 0.4
# People skim, so the least time is for the start of the text, at five times a reader's speed.
CHARACTERS_PER_SECOND, MAX_CHARACTERS_SKIMMED = 125, 750
# In a short text, an own word is still a choice among at least this many.
MIN_CHOICES = 10
GUESSING_LOG_ODDS, COMPETENT_LOG_ODDS = -1.5, 3
FIRST_WORDS = ""
MIN_FOLLOWED_ITEMS, MIN_FOLLOWED_SHARE, MIN_FOLLOWED_EXCESS = 3, 0.7, 0.3


class Sign(StrEnum):
    CHECKS = "checks"
    SPEED = "speed"
    CHANCE = "chance"
    COPY = "copy"
    MACHINE = "machine"
    PASTE = "paste"
    FEW_TAGS = "few-tags"

    @property
    def label(self) -> str:
        return LABELS[self]


LABELS = {
    Sign.CHECKS: "failed checks",
    Sign.SPEED: "too fast to have read",
    Sign.CHANCE: "no better than chance",
    Sign.COPY: "near-identical to another person",
    Sign.MACHINE: "follows a tagger or the text’s order",
    Sign.PASTE: "pasted own words",
    Sign.FEW_TAGS: "often gives too few tags",
}


class Response(NamedTuple):
    """One person's answer to one item. A judge's `tags` are those that they marked right."""

    person: int
    tags: Sequence[str]
    wrong_tags: Sequence[str] = ()
    seconds: float | None = None
    has_pasted: bool = False
    is_short: bool = False


class Finding(NamedTuple):
    reasons: dict[Sign, str]
    competence: float | None
    """This is None until someone else has answered one of the person's items."""
    twins: list[int]
    """The people whose answers are nearly the same."""


@dataclass
class _Person:
    answers: int = 0
    compared: int = 0
    pasted: int = 0
    short: int = 0
    checks: Counter[bool] = field(default_factory=Counter)
    times: list[tuple[float, float]] = field(default_factory=list)
    """The seconds that each answer took, and the least that it needs."""
    followed: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """By run, the share of each answer's tags that are among the run's first."""


def least_seconds(text: str, tag_count: int, *, is_judging: bool = False) -> float:
    if is_judging:
        return SECONDS_PER_MARK * tag_count
    skimmed = min(len(text), MAX_CHARACTERS_SKIMMED)
    return SECONDS_PER_TAG * min(tag_count, 10) + skimmed / CHARACTERS_PER_SECOND


class Screening:
    """Takes a campaign's answers one item at a time, and then says whom to look at."""

    def __init__(self, *, is_judging: bool = False) -> None:
        self._is_judging = is_judging
        self._people: defaultdict[int, _Person] = defaultdict(_Person)
        self._labels, self._pairs = Labels(), Pairs(FOR_MARKS if is_judging else FOR_TAGS)

    def add_check(self, person: int, *, has_passed: bool) -> None:
        self._people[person].checks[has_passed] += 1

    def wants_runs_for(self, people: Collection[int]) -> bool:
        """Whether `add` would compare these people's answers with anything."""
        known = (self._people.get(person) for person in people)
        return any(not person or person.answers < MAX_ANSWERS_COMPARED for person in known)

    def add(
        self, text: str, key: Key, responses: Sequence[Response], runs: Mapping[str, Sequence[str]]
    ) -> None:
        """`runs` has each stored run's tags for this item."""
        if self.wants_runs_for([response.person for response in responses]):
            given = [response for response in responses if response.tags or response.wrong_tags]
            if self._is_judging:
                self._compare_marks(given)
            else:
                self._compare_tags(text, key, given, runs)
            for response in given:
                self._people[response.person].compared += len(given) > 1
        for response in responses:
            person = self._people[response.person]
            person.answers += 1
            person.pasted += response.has_pasted
            person.short += response.is_short
            if response.seconds is not None:
                count = len(response.tags) + len(response.wrong_tags)
                least = least_seconds(text, count, is_judging=self._is_judging)
                person.times.append((response.seconds, least))

    def findings(self, ignored: Collection[int] = ()) -> dict[int, Finding]:
        """The answers of `ignored` people are not taken as evidence of what a good answer is."""
        followers = dict(self._followers())
        muted = {*ignored, *followers}
        guessers = _guessers(self._labels.competences(muted))
        copies = defaultdict(list)
        for copy in self._pairs.copies(muted | guessers):
            for pk in copy.people:
                copies[pk].append(copy)
        # A ring agrees with itself, which would make it look best, and its neighbours worst.
        competences = self._labels.competences(muted | copies.keys())
        guessers = _guessers(competences)
        usual_short = median_low(
            [person.short / person.answers for person in self._people.values() if person.answers]
            or [0]
        )
        findings = {}
        for pk, person in self._people.items():
            competence = competences.get(pk) if person.compared else None
            reasons = {
                Sign.CHECKS: _failed_checks(person, competence),
                Sign.SPEED: _too_fast(person),
                Sign.CHANCE: _by_chance(person) if pk in guessers else "",
                Sign.COPY: _copied(copies[pk]) if pk in copies else "",
                Sign.MACHINE: followers.get(pk, ""),
                Sign.PASTE: _pasted(person),
                Sign.FEW_TAGS: _too_few(person, usual_short),
            }
            findings[pk] = Finding(
                {sign: reason for sign, reason in reasons.items() if reason},
                competence.estimate if competence else None,
                sorted({twin for copy in copies.get(pk, ()) for twin in copy.people} - {pk}),
            )
        return findings

    def _compare_marks(self, responses: Sequence[Response]) -> None:
        """A judge who guesses still marks right as often as they do on the whole."""
        by_tag: defaultdict[str, dict[int, dict[Hashable, float]]] = defaultdict(dict)
        for person, right, wrong, *_ in responses:
            for mark, tags in [(True, right), (False, wrong)]:
                for tag in tags:
                    by_tag[tag][person] = {mark: len(tags) / (len(right) + len(wrong))}
        for marks in by_tag.values():
            self._labels.add(marks)
        self._pairs.add({response.person: sorted(response.tags) for response in responses})

    def _compare_tags(
        self, text: str, key: Key, responses: Sequence[Response], runs: Mapping[str, Sequence[str]]
    ) -> None:
        """Competence goes by words, so that "river" supports "Chilkat River"."""
        words = [word for found in re.findall(r"\w+", text) for word in _words_of(found, key)]
        counts = Counter(words)
        choices = max(len(counts), MIN_CHOICES)
        keys = {response.person: list(key.distinct(response.tags)) for response in responses}
        self._pairs.add(keys)
        self._labels.add(
            {
                response.person: {
                    word: min(max(counts[word], 1) / choices, 1)
                    for tag in response.tags
                    for word in _words_of(tag, key)
                }
                for response in responses
            }
        )
        rankings = {name: list(key.distinct(tags, 20)) for name, tags in runs.items() if tags}
        for person, tags, *_ in responses:
            followed, own = self._people[person].followed, keys[person]
            for name, ranking in rankings.items() if own else ():
                followed[name].append(len({*ranking[: len(own) + 2]}.intersection(own)) / len(own))
            # In a text that is hardly longer than an answer, all words are among the first.
            if len(words) > 6 * len(tags):
                first = set(words[: 3 * len(tags)])
                is_early = [first.issuperset(_words_of(tag, key)) for tag in tags]
                followed[FIRST_WORDS].append(fmean(is_early))

    def _followers(self) -> Iterator[tuple[int, str]]:
        shares: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for pk, person in self._people.items():
            for name, followed in person.followed.items():
                shares[name][pk] = fmean(followed)
        # The lower quartile is what honest people reach, even if half of the crowd follows the run.
        usual = {
            name: sorted(by_person.values())[len(by_person) // 4] if len(by_person) > 1 else 0
            for name, by_person in shares.items()
        }
        for pk, person in self._people.items():
            closest = [
                (shares[name][pk], name)
                for name, followed in person.followed.items()
                if len(followed) >= MIN_FOLLOWED_ITEMS
                and shares[name][pk] >= max(MIN_FOLLOWED_SHARE, usual[name] + MIN_FOLLOWED_EXCESS)
            ]
            if closest:
                share, name = max(closest)
                source = f"first tags of the run “{name}”" if name else "first words of the text"
                yield pk, f"{share:.0%} of their tags are among the {source}."


def _words_of(spelling: str, key: Key) -> Sequence[str]:
    keyed = key(spelling)
    return keyed.replace(" ", "") if key.language in UNSPACED_LANGUAGES else keyed.split()


def _guessers(competences: Mapping[int, Competence]) -> set[int]:
    return {pk for pk, found in competences.items() if found.log_odds < GUESSING_LOG_ODDS}


def _failed_checks(person: _Person, competence: Competence | None) -> str:
    """Careful people fail a check now and then, so their other answers can outweigh one."""
    failed, seen = person.checks[False], person.checks.total()
    is_slip = failed == 1 and competence is not None and competence.log_odds > COMPETENT_LOG_ODDS
    if 2 * failed < seen or not failed or is_slip:
        return ""
    return f"Failed {failed} of {seen} check{'s' if seen > 1 else ''}."


def _too_fast(person: _Person) -> str:
    fast = [(seconds, least) for seconds, least in person.times if seconds < least]
    if 2 * len(fast) <= len(person.times):
        return ""
    seconds, least = map(median, zip(*fast, strict=True))
    return (
        f"Too fast to have read: {len(fast)} of {len(person.times)} answers took about "
        f"{seconds:.1f} seconds, where skimming and clicking take {least:.0f}."
    )


def _by_chance(person: _Person) -> str:
    pictures = f"{person.compared} picture{'s' if person.compared > 1 else ''}"
    return f"On {pictures}, they agree with other people no better than by chance."


def _copied(copies: Sequence[Copy]) -> str:
    closest = max(copies, key=lambda copy: copy.shared_items * copy.similarity)
    usual = closest.usual_similarity
    others = "" if usual is None else f", where other people’s are {usual:.0%}"
    return (
        f"Near-identical answers to another person’s: {closest.similarity:.0%} alike on "
        f"{closest.shared_items} pictures{others}."
    )


def _pasted(person: _Person) -> str:
    is_habit = person.pasted and 3 * person.pasted >= person.answers
    return f"Pasted own words in {person.pasted} of {person.answers} answers." if is_habit else ""


def _too_few(person: _Person, usual_share: float) -> str:
    if person.short < 2 or person.short < (usual_share + 1 / 3) * person.answers:
        return ""
    return f"Said “Nothing more fits” in {person.short} of {person.answers} answers."

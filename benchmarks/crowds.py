"""How many cheats and honest people the screening flags, in simulated crowds.

    python -m benchmarks.crowds wikinews-fr.jsonl.gz [--split dev] [--crowds 40]

With three seats a text, an honest person gives the list of one of the collection's real annotators.
With five there are too few lists, so each is drawn from the real ones, with a fifth of other nouns.
All times and all cheats are scripted. The thresholds were chosen on dev.
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, cast

from annotation.work import drawing
from benchmarks.keyphrases import DEV_STRIDE, keyphrase_examples
from picturable.measures.checks import tags_pass
from picturable.measures.screening import Response, Screening
from picturable.systems.base import Setup, System
from picturable.systems.catalogue import find_system
from picturable.text.keys import Key
from picturable.text.profiles import Profile

KEY, TAGS, CAP, RING_SIZE = Key("fr"), 5, 6, 3
HONEST = ("plain", "plain", "quick", "slow", "unusual")
CHEATS = ("fast clicker", "patient clicker", "first words", "ring", "follows tf", "follows auto")
# No sign is meant for these, and they are reported apart.
ELUSIVE = ("half clicker", "unstored tagger")
# Each mix has its cheats, and their share of the crowd.
MIXES = {
    "honest": ((), 0.0),
    "a fifth cheat": (CHEATS, 0.2),
    "two fifths cheat": (CHEATS, 0.4),
    "clickers": (CHEATS[:2], 0.4),
    "rings": (("ring",), 0.3),
    "machines": (CHEATS[4:], 0.4),
    "elusive": (ELUSIVE, 0.2),
}
MEDIAN_SECONDS = {"quick": 20, "slow": 240, "fast clicker": 4}


@dataclass
class Text:
    text: str
    lists: list[list[str]]
    words: list[str]
    nouns: list[str]
    runs: dict[str, list[str]]


def texts_of(path: Path, split: str) -> list[Text]:
    with gzip.open(path) as file:
        lines = enumerate(file)
        rows = [json.loads(line) for n, line in lines if (n % DEV_STRIDE == 0) == (split == "dev")]
    documents = [example.document for example in keyphrase_examples(path, split)]
    setup = Setup(Profile.NOUNS_AND_PHRASES)
    systems = {name: find_system(name)(setup) for name in ("tf", "auto", "yake")}
    runs = {name: cast("System[Any]", system).tag(documents) for name, system in systems.items()}
    return [
        Text(
            row["text"],
            row["annotators"],
            Profile.CONTENT_WORDS.spellings(document.text),
            Profile.NOUNS_AND_PHRASES.spellings(document.text),
            {name: tags[number] for name, tags in runs.items()},
        )
        for number, (row, document) in enumerate(zip(rows, documents, strict=True))
    ]


class Crowd:
    """People come in waves of four, and take pictures as a campaign hands them out."""

    def __init__(self, texts: list[Text], seats: int, mix: str, seed: int, *, checks: bool) -> None:
        self.random, self.seats = Random(f"{seats} {mix} {seed}"), seats
        self.check, *self.texts = self.random.sample(texts, min(len(texts), 31))
        self.answers: list[list[Response]] = [[] for _ in self.texts]
        self.unused = [list(text.lists) for text in self.texts]
        self.kinds: dict[int, str] = {}
        self.ring_answers: dict[tuple[int, int], list[str]] = {}
        self.screening, self.has_checks = Screening(), checks
        arrivals = self._arrivals(*MIXES[mix])
        while any(len(answers) < seats for answers in self.answers):
            wave: list[tuple[int, int]] = []
            while len(wave) < 4:
                wave += next(arrivals)
            for _ in range(CAP):
                for person, leader in wave:
                    self._take_turn(person, leader)

    def outcomes(self) -> Iterator[tuple[str, bool]]:
        """Yields the kind of each person with three answers or more, and if they have a sign."""
        for text, answers in zip(self.texts, self.answers, strict=True):
            stored = {name: text.runs[name] for name in ("tf", "auto")}
            self.screening.add(text.text, KEY, answers, stored)
        done = Counter(answer.person for answers in self.answers for answer in answers)
        for person in done if self.has_checks else ():
            self.screening.add_check(person, has_passed=self._passes_check(self.kinds[person]))
        for person, finding in self.screening.findings().items():
            if done[person] >= 3:
                yield self.kinds[person], bool(finding.reasons)

    def _arrivals(self, cheats: tuple[str, ...], share: float) -> Iterator[list[tuple[int, int]]]:
        """Yields people who come together, each with the first of them."""
        numbers = count()
        while True:
            is_cheat = sum(kind in cheats for kind in self.kinds.values()) < share * (
                len(self.kinds) + self.random.uniform(-4, 4)
            )
            kind = self.random.choice(cheats if cheats and is_cheat else HONEST)
            people = [next(numbers) for _ in range(RING_SIZE if kind == "ring" else 1)]
            self.kinds |= dict.fromkeys(people, kind)
            yield [(person, people[0]) for person in people]

    def _take_turn(self, person: int, leader: int) -> None:
        window = drawing.window_of(len(self.texts), CAP)
        free = [
            (number, self.seats - len(answers))
            for number, answers in enumerate(self.answers)
            if len(answers) < self.seats and all(answer.person != person for answer in answers)
        ]
        if not free:
            return
        number, kind = (
            drawing.draw(free[:window], window, str(self.random.random())),
            self.kinds[person],
        )
        text = self.texts[number]
        if kind == "ring":
            shared = self.ring_answers.setdefault((leader, number), self._tags(kind, text))
            tags = self._with_a_change(shared, text)
        elif kind in HONEST and self.seats == 3:
            tags = self._real_list(kind, text, self.unused[number])
        else:
            tags = self._tags(kind, text)
        seconds = MEDIAN_SECONDS.get(kind, 60) * self.random.lognormvariate(0, 0.5)
        self.answers[number].append(Response(person, tags, seconds=seconds))

    def _real_list(self, kind: str, text: Text, unused: list[list[str]]) -> list[str]:
        """An unusual person always gives the list that has the least in common with the others."""
        votes = Counter(key for tags in text.lists for key in KEY.distinct(tags))
        unused.sort(key=lambda tags: sum(votes[KEY(tag)] for tag in tags) / len(tags))
        return unused.pop(0 if kind == "unusual" else self.random.randrange(len(unused)))

    def _tags(self, kind: str, text: Text) -> list[str]:
        if kind == "half clicker":
            kind = self.random.choice(["plain", "patient clicker"])
        if kind in HONEST:
            real = [tag for tags in text.lists for tag in tags]
            noise = 0.5 if kind == "unusual" else 0.2
            sources = (text.nouns if self.random.random() < noise else real for _ in range(50))
            return list(KEY.distinct(map(self.random.choice, sources), TAGS).values())
        if kind == "first words":
            return list(KEY.distinct(text.words, TAGS).values())
        if kind.startswith("follows") or kind == "unstored tagger":
            name = "yake" if kind == "unstored tagger" else kind.split()[1]
            return self._with_a_change(text.runs[name][:TAGS], text)
        source = text.nouns if kind == "ring" else text.words
        return list(KEY.distinct(self.random.sample(source, len(source)), TAGS).values())

    def _with_a_change(self, tags: list[str], text: Text) -> list[str]:
        """In half of their answers, those who copy put in one word of their own."""
        changed = list(tags)
        if self.random.random() < 0.5:
            changed[self.random.randrange(len(tags))] = self.random.choice(text.nouns)
        return changed

    def _passes_check(self, kind: str) -> bool:
        """The known tags are those of the other real annotators, so honest people often fail."""
        own, *others = self.random.sample(self.check.lists, len(self.check.lists))
        tags = own if kind in HONEST else self._tags(kind, self.check)
        return tags_pass(tags, [tag for tags in others for tag in tags], KEY)


def rate(flags: list[bool]) -> str:
    return f"{100 * sum(flags) / len(flags):5.1f}% of {len(flags):4}" if flags else "–"


def main(path: Path, split: str, crowds: int) -> None:
    texts = texts_of(path, split)
    for seats, checks in [(3, True), (3, False), (5, True), (5, False)]:
        print(f"\n{seats} seats, {'one check' if checks else 'no check'}")
        by_kind = defaultdict(list)
        for mix in MIXES:
            flagged = defaultdict(list)
            for seed in range(crowds):
                for kind, has_sign in Crowd(texts, seats, mix, seed, checks=checks).outcomes():
                    flagged[kind in HONEST].append(has_sign)
                    by_kind[kind].append(has_sign)
            print(f"  {mix:18} honest {rate(flagged[True])}   cheats {rate(flagged[False])}")
        for kind in dict.fromkeys([*HONEST, *CHEATS, *ELUSIVE]):
            print(f"    {kind:16} {rate(by_kind[kind])}")
        for name, kinds in [("all honest", HONEST), ("all cheats", CHEATS)]:
            print(f"    {name:16} {rate([flag for kind in set(kinds) for flag in by_kind[kind]])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--crowds", type=int, default=40, help="for each mix")
    args = parser.parse_args()
    main(args.path, args.split, args.crowds)

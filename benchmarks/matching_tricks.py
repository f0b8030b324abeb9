"""Measures whether padding a phrase or repeating near-synonyms pays under any way of matching.

python -m benchmarks.matching_tricks KEYPHRASES.jsonl.gz

Each trick changes `auto`'s ten tags for the collection's dev texts.
"""

import sys
from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from pathlib import Path

import picturable
from benchmarks.keyphrases import keyphrase_examples
from picturable.measures.matching import Match
from picturable.systems.auto.tagger import Auto
from picturable.systems.base import Setup
from picturable.text import embeddings
from picturable.text.profiles import Profile

K = 10
Trick = Callable[[Sequence[str]], list[str]]


def joined_with_the_next(tags: Sequence[str]) -> list[str]:
    return [f"{tag} {following}" for tag, following in pairwise([*tags, *tags[:1]])]


def with_a_common_word(tags: Sequence[str]) -> list[str]:
    return [f"{tag} system" for tag in tags]


def with_near_synonyms(all_tags: Sequence[str]) -> Trick:
    """Puts after each tag the nearest other tag, of those that any text got."""
    vectors = embeddings.vectors_of(all_tags)
    second_nearest = (vectors @ vectors.T).argsort(axis=1)[:, -2]
    nearest = {tag: all_tags[index] for tag, index in zip(all_tags, second_nearest, strict=True)}
    return lambda tags: [*chain.from_iterable((tag, nearest[tag]) for tag in tags)]


def main(path: Path) -> None:
    examples = keyphrase_examples(path, "dev")
    tagger = Auto(Setup(Profile.NOUNS_AND_PHRASES))
    answers = [tags[:K] for tags in tagger.tag([example.document for example in examples])]
    gold = {number: example.votes for number, example in enumerate(examples)}
    tricks: dict[str, Trick] = {
        "auto": list,
        "each tag joined with the next": joined_with_the_next,
        "each tag with a common word": with_a_common_word,
        "each tag and a near-synonym": with_near_synonyms(sorted({*chain(*answers)})),
    }
    for label, trick in tricks.items():
        changed = dict(enumerate(map(trick, answers)))
        results = {match: picturable.evaluate(gold, changed, match=match) for match in Match}
        print(*(f"{match} {one.scores['f1@10']:.2f} " for match, one in results.items()), label)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Scores taggers that need no training on one split, which is quicker than runs on all items.

    python -m benchmarks.untrained_scores DATASET|KEYPHRASES.jsonl.gz dev|test SYSTEM...

A dataset in PICTURABLE_HOME is scored against its captions, with content words. A collection of
keyphrases is scored with nouns and phrases.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.keyphrases import keyphrase_examples
from benchmarks.loaded import examples, fresh_setup
from picturable.measures import tagging as measures
from picturable.measures.fractions import add_up
from picturable.measures.votes import Tally
from picturable.systems.base import Example, System
from picturable.systems.catalogue import find_system
from picturable.text.profiles import Profile


def f1_at(k: int, given: Sequence[Example], tags: Sequence[Sequence[str]]) -> float:
    tallies = (Tally(example.votes, example.document.key) for example in given)
    totals = add_up(map(measures.count, tallies, (own[:k] for own in tags)))
    # The measures have no F1@5, but F1@10 of five tags is the same.
    return measures.scores(totals)["f1@10"]


def report(label: str, system: System[Any], given: Sequence[Example]) -> None:
    given = [example for example in given if example.votes]
    tags = system.tag([example.document for example in given])
    print(
        f"F1@5 {f1_at(5, given, tags):.2f}  F1@10 {f1_at(10, given, tags):.2f}  {label}", flush=True
    )


def main(source: str, split: str, names: Sequence[str]) -> None:
    system_classes = list(map(find_system, names))
    if source.endswith(".gz"):
        given, profile = keyphrase_examples(Path(source), split), Profile.NOUNS_AND_PHRASES
    else:
        languages = {example.document.language for example in examples(source, split)}
        kinds = {kind for one in system_classes for kind in one.features_for(languages)}
        given, profile = list(examples(source, split, kinds)), Profile.CONTENT_WORDS
    for system_class in system_classes:
        system = system_class(fresh_setup(profile))
        assert isinstance(system, System)
        report(system.name, system, given)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])

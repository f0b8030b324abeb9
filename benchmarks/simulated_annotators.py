"""Scripted annotators, to try an experiment before any person has tagged. They are not people.

python -m benchmarks.simulated_annotators CAMPAIGN > tags.jsonl
picturable campaign import CAMPAIGN tags.jsonl --model-labelled

Each annotator draws the campaign's minimum number of tags from the nouns and phrases on offer.
A candidate's weight is its count in the text, times 20 if the caption or the alt text has it.
"""

import sys
from collections import Counter

import numpy as np

import benchmarks.loaded  # noqa: F401
from annotation.models import Campaign
from picturable.formats.jsonl import json_lines
from picturable.text.profiles import Profile

DESCRIBED_WEIGHT = 20


def main(name: str) -> None:
    campaign, random = Campaign.named(name), np.random.default_rng(0)
    for task in campaign.tasks.select_related("item__analysis", "offer").iterator():
        item, key = task.item, task.item.key
        spellings = Profile.NOUNS_AND_PHRASES.spellings(item.analysis.text)
        spellings += [item.text[start:end] for start, end, _ in task.offer.phrases]
        candidates, counts = key.distinct(spellings), Counter(map(key, spellings))
        described = f" {key(f'{item.caption} {item.alt}')} "
        weights = np.array(
            [
                counts[candidate] * (DESCRIBED_WEIGHT if f" {candidate} " in described else 1)
                for candidate in candidates
            ]
        )
        size = min(campaign.min_tags, len(candidates))
        for number in range(campaign.annotators_per_item):
            tags = random.choice([*candidates.values()], size, False, weights / weights.sum())
            answer = {
                "id": item.external_id,
                "annotator": f"script-{number}",
                "tags": tags.tolist(),
            }
            sys.stdout.writelines(json_lines([answer]))


if __name__ == "__main__":
    main(sys.argv[1])

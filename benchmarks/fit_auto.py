"""Fits the weights of `auto` and, with --vision, those of `auto-vision`.

    python -m benchmarks.fit_auto DATASET KEYPHRASES.jsonl.gz [--vision]

It reads the train split of a dataset with captions in PICTURABLE_HOME, and the dev fifth of a
collection of keyphrases. It rewrites picturable/systems/auto/weights.json.
"""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.keyphrases import keyphrase_examples
from benchmarks.loaded import examples, fresh_setup
from picturable.images.features import Feature
from picturable.measures.votes import Tally
from picturable.systems.auto import things, weights
from picturable.systems.auto.candidates import candidates_of
from picturable.systems.auto.features import Features, features_of
from picturable.systems.auto.vision import MAX_ADDED_THINGS, AutoVision
from picturable.systems.base import Example
from picturable.text.languages import ENGLISH
from picturable.text.profiles import Profile

# Captions favour single words and indexers favour phrases. This weight of an indexed text against
# a caption serves both on dev.
KEYPHRASE_WEIGHT = 4
# Words' vectors are costly, and six weights need no more than every fourth item.
VISION_STRIDE = 4
# These features are constant under a profile, or repeat another feature.
UNUSED = {
    Profile.CONTENT_WORDS: {"rarity", "whole", "count as a whole", "phrase", "tf-idf of words"},
    Profile.NOUNS_AND_PHRASES: {"verb", "count"},
}


class Rows(NamedTuple):
    """One item's candidates."""

    features: Features
    are_tags: Sequence[bool]
    weight: float = 1


def fitted(items: Iterable[Rows], unused: Iterable[str] = ()) -> dict[str, float]:
    items = list(items)
    names = [name for name in items[0].features if name not in unused]
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky").fit(
        np.hstack([[item.features[name] for name in names] for item in items]).T,
        np.concatenate([item.are_tags for item in items]),
        np.concatenate([np.full(len(item.are_tags), item.weight) for item in items]),
    )
    return dict(zip(names, model.coef_[0].round(2).tolist(), strict=True))


def gold_of(example: Example, profile: Profile) -> set[str]:
    """Under the profile with phrases, a caption's gold is its whole noun phrases and names."""
    if profile is Profile.CONTENT_WORDS or not example.caption.text:
        return set(Tally(example.votes, example.document.key).counts)
    caption = replace(example.document, title=example.caption, text=example.caption)
    candidates = candidates_of(caption, profile)
    return {one.key for one in candidates if any(mention.is_whole for mention in one.in_text)}


def text_rows(given: Iterable[Example], profile: Profile, weight: float = 1) -> Iterator[Rows]:
    for example in given:
        candidates, gold = candidates_of(example.document, profile), gold_of(example, profile)
        features = features_of(candidates, example.document)
        yield Rows(features, [candidate.key in gold for candidate in candidates], weight)


def save(models: dict[str, dict[str, float]]) -> None:
    earlier = json.loads(weights.FILE.read_bytes())
    weights.FILE.write_text(json.dumps(earlier | models, indent=2) + "\n")
    weights.weights_of.cache_clear()


def fit_text_models(captioned: Sequence[Example], indexed: Sequence[Example]) -> None:
    words, phrases = Profile.CONTENT_WORDS, Profile.NOUNS_AND_PHRASES
    mixed = [*text_rows(captioned, phrases), *text_rows(indexed, phrases, KEYPHRASE_WEIGHT)]
    save({words: fitted(text_rows(captioned, words), UNUSED[words])})
    save({phrases: fitted(mixed, UNUSED[phrases])})


def fit_vision_models(captioned: Sequence[Example]) -> None:
    system, names = AutoVision(fresh_setup()), things.names_in(ENGLISH)
    seen, added = [], []
    for example in captioned:
        document, gold = example.document, gold_of(example, system.profile)
        sight, (tags, odds) = system.sight_of(document), system.shortlist(document)
        words = system.word_vectors((tag.text for tag in tags), ENGLISH)
        features = {"bias": np.ones(len(tags)), "text": odds, **sight.features(words)}
        seen.append(Rows(features, [document.key(tag.text) in gold for tag in tags]))
        matches = sight.matches(sight.things)
        best = np.argsort(-matches)[:MAX_ADDED_THINGS]
        features = {"bias": np.ones(len(best)), "match": matches[best]}
        added.append(Rows(features, [document.key(names[index]) in gold for index in best]))
    save({"seen": fitted(seen), "things": fitted(added)})


if __name__ == "__main__":
    train = [example for example in examples(sys.argv[1], "train") if example.votes]
    fit_text_models(train, keyphrase_examples(Path(sys.argv[2]), "dev"))
    if "--vision" in sys.argv:
        with_pictures = examples(sys.argv[1], "train", [Feature.SIGLIP])
        fit_vision_models(list(islice(with_pictures, 0, None, VISION_STRIDE)))

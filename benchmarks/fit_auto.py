"""Fits the weights of `auto` and `auto-vision`, and writes the vectors of the general keywords.

    python -m benchmarks.fit_auto KEYWORD_SETS CAPTIONED/items.jsonl [--vectors]

It reads only train splits: those of the pictures with people's keywords (see `keyword_sets`), and
that of a corpus with long texts and captions. It rewrites picturable/systems/auto/weights.json.
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.keyword_sets import TEXTS_ONLY, WITH_PICTURES, labelled
from picturable.images import decoding
from picturable.systems.auto import weights
from picturable.systems.auto.features import Column
from picturable.systems.auto.keywords import general
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.auto.keywords.extraction import keywords_in
from picturable.systems.auto.keywords.matches import FEATURE, word_vectors
from picturable.systems.auto.tagger import Auto
from picturable.systems.auto.vision import SEEN_WORD, AutoVision
from picturable.systems.base import Document, Setup
from picturable.systems.documents import document_of
from picturable.text.profiles import Profile

# So many captioned items are enough for a few dozen weights, and their pictures are costly.
CAPTIONED_ITEMS = 120
CAPTIONED = "captioned"
# The sources are few, and one photographer's habits would otherwise give these the wrong sign.
FOR = {"caption", "visual", "haptic", "match", "place", "all narrower", "narrower in the text"}
AGAINST = {
    "beside a number",
    "outdone",
    "behind a rival",
    "place in the list",
    "interoceptive",
    "blandness",
    "unmatched",
    "behind the best",
}


class Case(NamedTuple):
    source: str
    document: Document
    gold: set[str]
    weight: float


def looked_at(document: Document) -> Document:
    return replace(document, stored_features={FEATURE: document.features(FEATURE)})


def keyword_cases(folder: Path) -> Iterator[Case]:
    """Each source weighs the same, however many pictures it has."""
    for name in (*WITH_PICTURES, TEXTS_ONLY):
        items = labelled(folder, name, "train")
        for item in items:
            picture = (
                decoding.decode(item.picture.read_bytes())
                if item.picture
                else Image.new("RGB", (8, 8))
            )
            document = document_of(picture, item.text, item.title, language="en")
            gold = set(map(document.key, item.keywords))
            yield Case(
                name, looked_at(document) if item.picture else document, gold, 100 / len(items)
            )


def captioned_cases(listing: Path) -> Iterator[tuple[Case, set[str]]]:
    """A caption's keywords are its gold. Also yields the keys of the caption's content words."""
    rows = [
        row for row in map(json.loads, listing.read_bytes().splitlines()) if row["split"] == "train"
    ]
    for row in rows[:: len(rows) // CAPTIONED_ITEMS]:
        picture = decoding.decode((listing.parent / row["image"]).read_bytes())
        document = document_of(picture, row["text"], row["title"], row.get("image_offset"), "en")
        caption = document_of(picture, row["caption"], language="en")
        keywords = {candidate.key for candidate in keywords_in(caption)}
        words = set(map(caption.key, Profile.CONTENT_WORDS.spellings(caption.text)))
        yield Case(CAPTIONED, looked_at(document), keywords, 40 / CAPTIONED_ITEMS), words


def regression(inputs: Column, targets: Column, shares: Column, names: list[str]) -> Column:
    def loss(coefficients: Column) -> tuple[float, Column]:
        odds = inputs @ coefficients
        errors = shares @ (np.logaddexp(0, odds) - targets * odds) + coefficients @ coefficients / 2
        return errors, inputs.T @ (shares * (expit(odds) - targets)) + coefficients

    bounds = [
        (0, None) if name in FOR else (None, 0) if name in AGAINST else (None, None)
        for name in names
    ]
    return minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x


def fit(
    stages: dict[str, str],
    cases: Sequence[Case],
    scored: Callable[[Document], Iterable[KeywordCandidate]],
) -> None:
    """`stages` maps the name under which features are recorded to that of their weights."""
    pairs = [(case, candidate) for case in cases for candidate in scored(case.document)]
    stored = json.loads(weights.FILE.read_bytes())
    for stage, name in stages.items():
        rows = [
            (case, word.features[stage], word.key in case.gold)
            for case, word in pairs
            if stage in word.features
        ]
        names = list(dict.fromkeys(feature for _, features, _ in rows for feature in features))
        inputs = np.array(
            [[features.get(feature, 0) for feature in names] for _, features, _ in rows], float
        )
        targets, shares = np.array([[is_tag, case.weight] for case, _, is_tag in rows]).T
        fitted = zip(
            names, regression(inputs, targets, shares, names).round(2).tolist(), strict=True
        )
        stored[name] = {feature: weight for feature, weight in fitted if weight}
    weights.FILE.write_text(json.dumps(stored, indent=2) + "\n")
    weights.weights_of.cache_clear()


def write_vectors() -> None:
    vectors = word_vectors([keyword.shown_as for keyword in general.keywords()])
    levels = 127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)
    np.save(general.VECTORS_FILE, levels.round().astype(np.int8))


def main(folder: Path, listing: Path) -> None:
    keyworded, captioned = list(keyword_cases(folder)), list(captioned_cases(listing))
    # Captions have no broader words and little that the text lacks, so they teach neither.
    everything = keyworded + [case for case, _ in captioned]
    text, sight = (system(Setup(Profile.NOUNS_AND_PHRASES)) for system in (Auto, AutoVision))
    fit({"noun": "noun", "name": "name"}, everything, text.scored)
    fit({"broader": "broader"}, keyworded, text.scored)
    with_pictures = [case for case in everything if case.source != TEXTS_ONLY]
    fit({"seen noun": "seen noun", "seen name": "seen name"}, with_pictures, sight.scored)
    for stage in ("seen", "seen broader"):
        fit(
            {stage: stage},
            [case for case in with_pictures if case.source != CAPTIONED],
            sight.scored,
        )
    by_words = [case._replace(gold=words, weight=1) for case, words in captioned]
    fit({"seen noun": SEEN_WORD}, by_words, AutoVision(Setup(Profile.CONTENT_WORDS)).scored)


if __name__ == "__main__":
    if "--vectors" in sys.argv:
        write_vectors()
    main(Path(sys.argv[1]), Path(sys.argv[2]))

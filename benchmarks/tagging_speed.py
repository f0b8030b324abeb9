"""Measures items tagged a second on one core from analysed text, against YAKE on the raw texts.

python -m benchmarks.tagging_speed DATASET [SYSTEM...]

It uses the installation in PICTURABLE_HOME, and its newest knowledge. Each tagger warms up on the
dev split and is timed on the test split.
"""

import json
import resource
import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from time import process_time
from typing import Any

import yake
from spacy.language import Language

from benchmarks.loaded import examples, fresh_setup, training
from picturable.systems.base import Document, System
from picturable.systems.catalogue import find_system
from picturable.systems.leong.wikipedia import Wikipedia
from picturable.text.analyser import analyse
from picturable.text.languages import ENGLISH
from picturable.text.pipelines import plain_pipeline
from picturable.text.profiles import Profile

# This sentence is the example in Leong et al., section 5.2.
MICROSOFT = (
    "Microsoft Corporation is a multinational computer technology corporation that develops, "
    "manufactures, licenses, and supports a wide range of software products for computing devices"
)


def from_raw_text(system: System[Any], documents: Sequence[Document]) -> None:
    titles = analyse([document.title.text for document in documents])
    texts = analyse([document.text.text for document in documents])
    parts = zip(documents, titles, texts, strict=True)
    system.tag([replace(document, title=title, text=text) for document, title, text in parts])


def with_spacy_alone(nlp: Language, documents: Sequence[Document]) -> None:
    texts = (source.text for one in documents for source in (one.title, one.text))
    deque(nlp.pipe(texts, batch_size=16), maxlen=0)


def main(dataset: str, names: Sequence[str]) -> None:
    dev, test = (
        [example.document for example in examples(dataset, split)] for split in ("dev", "test")
    )

    def rate(tag: Callable[[Sequence[Document]], object]) -> float:
        tag(dev)
        started = process_time()
        tag(test)
        return len(test) / (process_time() - started)

    extractor = yake.KeywordExtractor(n=1, top=20)
    rates = {
        "yake": rate(
            lambda documents: [
                extractor.extract_keywords(document.text.text) for document in documents
            ]
        )
    }
    rates["spaCy alone"] = rate(partial(with_spacy_alone, plain_pipeline(ENGLISH)))
    for name in names:
        # How long a model was trained has no bearing on how fast it tags.
        system = find_system(name)(fresh_setup(), {"sweeps": 20} if name == "pam" else {})
        assert isinstance(system, System)
        if system.learns:
            system.fit(training(dataset))
        rates[name] = rate(system.tag)
        if name in ("auto", "ranker"):
            rates[f"{name}, from raw text"] = rate(partial(from_raw_text, system))
    figures = {
        "items_per_second": {name: round(value, 1) for name, value in rates.items()},
        "ratio": {name: round(value / rates["yake"], 1) for name, value in rates.items()},
        "peak_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000,
    }
    title, text = analyse(["", MICROSOFT])
    sentence = Document(title, text, None, test[0].picture)
    for denominator in ("target", "source") if "wikipedia" in names else ():
        system = Wikipedia(fresh_setup(Profile.NOUNS_AND_PHRASES), {"denominator": denominator})
        figures[f"microsoft_by_{denominator}"] = system.rank(sentence)
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:] or ("auto", "ranker", "flickr", "wikipedia", "pam"))

"""Measures on dev whether the words that Tesseract reads in a picture help `ranker`.

python -m benchmarks.picture_text DATASET

It needs the program `tesseract`. The test split is never loaded.
"""

import io
import re
import subprocess
import sys
from collections import Counter
from time import perf_counter

import numpy as np

from benchmarks.loaded import examples, fresh_setup
from benchmarks.untrained_scores import report
from picturable.systems.base import Document, Training
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.ranker.text_features import CandidateFeatures

# A document's function that loads its picture stands for the picture.
WORDS_BY_PICTURE: dict[object, list[str]] = {}


def read_picture(document: Document) -> None:
    file = io.BytesIO()
    document.picture().convert("L").save(file, "PNG", compress_level=1)
    command = ["tesseract", "-", "-", "--psm", "11"]
    text = subprocess.run(command, input=file.getvalue(), capture_output=True, check=True).stdout
    WORDS_BY_PICTURE[document.picture] = re.findall(r"[^\W\d_]{3,}", text.decode())


class ReadingRanker(Ranker):
    def describe(self, document: Document) -> CandidateFeatures:
        described = super().describe(document)
        counts = Counter(map(document.key, WORDS_BY_PICTURE[document.picture]))
        described.columns["picture:count"] = np.array([counts[key] for key in described.keys])
        described.columns["picture:words"] = np.full(len(described.keys), counts.total())
        return described


def main(dataset: str) -> None:
    train, dev = (list(examples(dataset, split)) for split in ("train", "dev"))
    started = perf_counter()
    for example in train + dev:
        read_picture(example.document)
    print(f"{(perf_counter() - started) / len(train + dev):.2f} s a picture")
    for label, ranker_class in {"ranker": Ranker, "with the picture's text": ReadingRanker}.items():
        ranker = ranker_class(fresh_setup())
        ranker.fit(Training(train.copy, "", ""))
        report(label, ranker, dev)


if __name__ == "__main__":
    main(sys.argv[1])

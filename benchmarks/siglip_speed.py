"""Compares SigLIP's word vectors with merged tokens against the plain model's, on one core.

python -m benchmarks.siglip_speed DATASET

It times the words that `auto-vision` asks for on dev, with nothing cached, and scores its tags.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from time import process_time
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.loaded import examples, fresh_setup
from benchmarks.untrained_scores import report
from picturable.images import siglip
from picturable.images.features import Feature
from picturable.systems.auto.vision import AutoVision

PICTURES_TIMED = 16


class TimedEncoder:
    def __init__(self) -> None:
        self.seconds = 0.0
        self.vectors: dict[str, siglip.Vectors] = {}

    def __call__(self, texts: Sequence[str], model: str = siglip.MODEL) -> siglip.Vectors:
        new, started = [text for text in texts if text not in self.vectors], process_time()
        self.vectors.update(zip(new, siglip.text_vectors(new, model), strict=True))
        self.seconds += process_time() - started
        return np.array([self.vectors[text] for text in texts])


def main(dataset: str) -> None:
    torch.set_num_threads(1)
    dev = list(examples(dataset, "dev", [Feature.SIGLIP]))
    pictures = [example.document.picture() for example in dev[:PICTURES_TIMED]]
    siglip.picture_vectors(pictures[:1])
    started = process_time()
    siglip.picture_vectors(pictures)
    print(f"{(process_time() - started) / len(pictures):.3f} s a picture")
    for label, merges in {"merged": siglip.MERGES, "plain": ()}.items():
        encoder = TimedEncoder()
        with patch.object(siglip, "MERGES", merges):
            report(label, AutoVision(replace(fresh_setup(), text_vectors=encoder)), dev)
        count = len(encoder.vectors)
        print(f"{encoder.seconds / count:.3f} s a word, for {count:,} words")


if __name__ == "__main__":
    main(sys.argv[1])

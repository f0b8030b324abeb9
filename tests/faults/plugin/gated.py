"""A tagger that reports to a test's web server, which can hold it up at any point."""

import os
import random
from urllib.request import urlopen

from picturable.systems import System


def report(event):
    urlopen(f"{os.environ['GATE']}/{event}").close()


class Gated(System):
    name = "gated"
    learns = True

    def fit(self, training):
        def build(folder):
            with (folder / "titles").open("w") as file:
                print("Half a model", file=file, flush=True)
                report("train")
                print(*(example.document.title.text for example in training.examples()), file=file)

        folder = self.setup.store.model(self.signature(training.items), build)
        self.learnt = (folder / "titles").read_text()

    def rank(self, document):
        report("tag")
        words = self.profile.spellings(document.text)
        return random.Random(self.learnt + document.title.text).sample(words, 5)

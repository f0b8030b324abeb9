"""Runs the papers' picture models on photographs, in an empty installation.

python -m benchmarks.picture_models keywords/food

Each picture's keywords become its caption, which the models learn from. Two controls then ask why
`illustrate-mixlda` scores as it does. One scores its topics' expectations by cosine, and the other
maps words to the same visual terms by ridge regression, with no topics.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from django.core.management import call_command
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from benchmarks import loaded
from picturable.images.features import Feature
from picturable.systems.illustrators.mixlda import IllustrateMixLda
from picturable.systems.topic_models.words import Floats

NAME = "photographs"
SYSTEMS = (
    *("chance", "txtlda", "mixlda", "lavrenko", "corrlda", "plsa"),
    *("illustrate-mixlda", "illustrate-vision"),
)


def import_with_captions(folder: Path) -> None:
    answers = map(json.loads, (folder / "tags.jsonl").read_bytes().splitlines())
    captions = {answer["id"]: ", ".join(answer["tags"]) for answer in answers}
    with TemporaryDirectory() as scratch, Path(scratch, "items.jsonl").open("w") as listing:
        for row in map(json.loads, (folder / "items.jsonl").read_bytes().splitlines()):
            picture = Path(scratch, Path(row["image"]).name)
            picture.write_bytes((folder / row["image"]).read_bytes())
            changed = {"image": picture.name, "caption": captions.get(row["id"], "")}
            print(json.dumps(row | changed), file=listing, flush=True)
        call_command("import", listing.name, "--dataset", NAME, stdout=sys.stderr)


def report(name: str, scores: Floats) -> None:
    """Each row of `scores` is a text, and its own picture is on the diagonal."""
    ranks = (scores >= scores.diagonal()[:, None]).sum(axis=1)
    reciprocals = 100 / ranks
    margin = 1.96 * reciprocals.std() / len(ranks) ** 0.5
    commonest = np.bincount(scores.argmax(axis=1)).max()
    print(
        f"{name}: MRR {reciprocals.mean():.1f} ± {margin:.1f}, "
        f"and one picture comes first for {commonest} of {len(ranks)} texts"
    )


def controls() -> None:
    system = IllustrateMixLda(loaded.fresh_setup())
    system.fit(loaded.training(NAME, [Feature.SIFT]))

    def bags(split: str) -> tuple[Floats, Floats]:
        examples = loaded.examples(NAME, split, [Feature.SIFT])
        words, terms = zip(*(system.bags_of(one.document) for one in examples), strict=True)
        return np.array(words), np.array(terms)

    train = bags("train")
    weights = TfidfTransformer(sublinear_tf=True).fit(train[1])
    ridge = Ridge().fit(normalize(train[0]), weights.transform(train[1]).toarray())
    for split in ("train", "dev"):
        words, terms = bags(split)
        expected = np.array([system.lda.topics_of(bag) for bag in words])
        expected = expected @ system.lda.word_given_topic[words.shape[1] :].T
        top = np.argsort(-expected, axis=1)[:, : system.parameters.top_terms]
        overlap = [
            (terms[:, row] > 0) @ (1 + odds[row]) for row, odds in zip(top, expected, strict=True)
        ]
        pictures = weights.transform(terms).toarray()
        report(f"{split}, the paper's overlap", np.array(overlap))
        report(f"{split}, cosine", (expected - expected.mean(axis=0)) @ pictures.T)
        predicted = ridge.predict(normalize(words))
        report(f"{split}, ridge", (predicted - predicted.mean(axis=0)) @ pictures.T)


def main(folder: Path) -> None:
    call_command("migrate", verbosity=0)
    import_with_captions(folder)
    call_command("run", *SYSTEMS, "--dataset", NAME, stdout=sys.stderr)
    call_command("leaderboard", "--dataset", NAME, "--split", "dev")
    controls()


if __name__ == "__main__":
    main(Path(sys.argv[1]))

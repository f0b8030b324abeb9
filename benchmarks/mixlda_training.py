"""Compares MixLDA at 1,000 topics with gensim's `LdaModel`, in F1@10 on dev and CPU time.

python -m benchmarks.mixlda_training DATASET [PASSES]

Both train on the same mixed documents, on one core, and both models tag through equations 8 and 9.
gensim has its default settings, with the paper's alpha, and is scored after every pass.
"""

import json
import sys
from time import process_time

import numpy as np
from gensim.models import LdaModel
from gensim.utils import FakeDict
from scipy import sparse

from benchmarks.loaded import examples, fresh_setup, training
from picturable.measures import tagging as tagging_measures
from picturable.measures.fractions import add_up
from picturable.measures.votes import Tally
from picturable.systems.base import Example
from picturable.systems.feng_lapata.mixlda import PAPER_TOPICS, MixLda
from picturable.systems.topic_models import lda
from picturable.systems.topic_models.words import Bags
from picturable.text.profiles import Profile

SWEEPS = (5, 10, 20, 40, lda.PASSES["gibbs"])


def dev_f1(system: MixLda, model: lda.Lda, dev: list[Example]) -> float:
    system.lda = lda.Lda(*(np.ascontiguousarray(array, np.float32) for array in model))
    tags = system.tag([example.document for example in dev])
    golds = (Tally([Profile.CONTENT_WORDS.spellings(example.caption)]) for example in dev)
    return round(
        tagging_measures.scores(add_up(map(tagging_measures.count, golds, tags)))["f1@10"], 2
    )


def main(dataset: str, passes: int) -> None:
    setup, train = fresh_setup(), training(dataset, MixLda.looks_at)
    dev = list(examples(dataset, "dev", MixLda.looks_at))
    system = MixLda(setup, {"topics": 2, "passes": 1})
    system.fit(train)
    words = Bags.of(train, system.parameters, setup.store).documents
    documents = sparse.hstack([words, system.terms.pictures], format="csr")

    ours = {}
    for sweeps in SWEEPS:
        started = process_time()
        model = lda.by_sampling(documents, PAPER_TOPICS, sweeps, 0, lambda: None)
        ours[sweeps] = (round(process_time() - started, 1), dev_f1(system, model, dev))
    print(json.dumps({"mixlda: seconds and F1 by sweep": ours}), flush=True)

    corpus = list(lda.GensimCorpus(documents, lambda: None))
    curve: list[tuple[float, float]] = []
    scoring_seconds = 0.0

    class ScoredLdaModel(LdaModel):  # type: ignore[misc]
        """Scores the model after every M-step.

        With fewer documents than a chunk of 2,000, gensim has one M-step in each pass.
        """

        def do_mstep(self, *arguments: object) -> None:
            nonlocal scoring_seconds
            super().do_mstep(*arguments)
            now = process_time()
            f1 = dev_f1(system, lda.Lda(self.get_topics().T, self.alpha), dev)
            curve.append((round(now - started - scoring_seconds, 1), f1))
            scoring_seconds += process_time() - now

    started = process_time()
    terms, alpha = FakeDict(documents.shape[1]), np.full(PAPER_TOPICS, lda.ALPHA)
    ScoredLdaModel(
        corpus, PAPER_TOPICS, terms, passes=passes, alpha=alpha, eval_every=None, random_state=0
    )
    peer_seconds, target = max(curve, key=lambda point: point[1])
    reached = next((seconds for seconds, f1 in ours.values() if f1 >= target), None)
    ratio = reached and round(reached / peer_seconds, 3)
    print(json.dumps({"gensim: seconds and F1 by pass": curve, "time_ratio": ratio}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 15)

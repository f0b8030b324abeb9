"""Compares 50 x 100 Pachinko allocation with tomotopy's, in held-out likelihood and CPU time.

python -m benchmarks.pam_training DATASET [SWEEPS]

Both train on the train split's content words, on one core. One function judges both models: topics
are inferred from every other token of a dev text, and the remaining tokens are scored.
"""

import itertools
import json
import sys
from collections.abc import Callable
from time import process_time

import numpy as np
import tomotopy

from benchmarks.loaded import examples
from picturable.systems.topic_models import pachinko
from picturable.systems.topic_models.pachinko import Pachinko
from picturable.text.keys import key
from picturable.text.profiles import Profile

TOPIC_COUNTS = (50, 100)
SWEEPS_BETWEEN_SCORES = 5


def log_likelihood(model: Pachinko, documents: list[list[int]]) -> float:
    """Returns the mean log-likelihood of a held-out token."""
    logs = [
        np.log(
            model.word_given_sub[words[1::2]]
            @ model.sub_topic_shares(model.pairs_of(words[::2], 0))
        )
        for words in documents
    ]
    return round(float(np.concatenate(logs).mean()), 4)


def train_tomotopy(documents: list[list[int]], sweeps: int) -> tuple[Pachinko, float]:
    peer = tomotopy.PAModel(k1=TOPIC_COUNTS[0], k2=TOPIC_COUNTS[1], seed=0)
    for words in documents:
        peer.add_doc(list(map(str, words)))
    started = process_time()
    peer.train(sweeps, workers=1)
    seconds = process_time() - started
    our_order = np.argsort(list(map(int, peer.used_vocabs)))
    topics = np.array([peer.get_topic_word_dist(sub) for sub in range(TOPIC_COUNTS[1])], float)
    priors = np.array(peer.alpha, float), np.array(peer.subalpha, float)
    return Pachinko(np.ascontiguousarray(topics.T[our_order]), *priors), seconds


def main(dataset: str, sweeps: int) -> None:
    train_keys, dev_keys = (
        [
            list(map(key, Profile.CONTENT_WORDS.spellings(example.document.text)))
            for example in examples(dataset, split)
        ]
        for split in ("train", "dev")
    )
    word_ids: dict[str, int] = {}
    train = [[word_ids.setdefault(word, len(word_ids)) for word in words] for words in train_keys]
    dev = [[word_ids[word] for word in words if word in word_ids] for words in dev_keys]

    # The first call in an installation compiles the sampler, which must not be timed.
    pachinko.train(train[:2], TOPIC_COUNTS, sweeps=1, seed=0)
    curve: list[tuple[float, Pachinko]] = []
    started, sweep_numbers = process_time(), itertools.count(1)

    def keep(model: Callable[[], Pachinko]) -> None:
        if next(sweep_numbers) % SWEEPS_BETWEEN_SCORES == 0:
            curve.append((process_time() - started, model()))

    pachinko.train(train, TOPIC_COUNTS, 2 * sweeps, seed=0, after_sweep=keep)
    ours = {
        SWEEPS_BETWEEN_SCORES * number: (round(seconds, 1), log_likelihood(model, dev))
        for number, (seconds, model) in enumerate(curve, start=1)
    }
    print(json.dumps({"seconds_and_likelihood_by_sweep": ours}), flush=True)

    model, peer_seconds = train_tomotopy(train, sweeps)
    target = log_likelihood(model, dev)
    reached = next((seconds for seconds, likelihood in ours.values() if likelihood >= target), None)
    peer = {"sweeps": sweeps, "seconds": round(peer_seconds, 1), "likelihood": target}
    print(
        json.dumps({"tomotopy": peer, "time_ratio": reached and round(reached / peer_seconds, 3)})
    )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 50)

"""Latent Dirichlet allocation (Blei et al. 2003), trained by tomotopy or by gensim.

Only P(w | z) and the prior are kept from either engine. This module infers the topics of new
documents deterministically, in the same way for both engines, so a document's topics never depend
on its batch.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import scipy
from pydantic import Field

from picturable.errors import Refusal
from picturable.systems.base import Setup
from picturable.systems.store import fingerprint
from picturable.systems.topic_models.sizes import Passes, Topics, topic_count
from picturable.systems.topic_models.words import Floats, WordParameters

ALPHA = 0.1
WORD_PRIOR = 0.01
PASSES = {"gibbs": 100, "variational": 15}
MAX_ITERATIONS = 1000
TOLERANCE = 1e-3


class LdaParameters(WordParameters):
    topics: Topics = "auto"
    engine: Literal["gibbs", "variational"] = Field(
        default="gibbs", description="How LDA is trained. The paper's way is variational."
    )
    passes: Passes = "auto"


class Lda(NamedTuple):
    word_given_topic: Floats
    """P(w | z), with the shape (terms, topics)."""
    alpha: Floats

    @classmethod
    def trained(
        cls,
        documents: scipy.sparse.csr_array,
        source: object,
        parameters: LdaParameters,
        topics_in_the_paper: int,
        setup: Setup,
    ) -> Self:
        """Trains a model or loads it from the cache. `source` is a cache key for the documents."""
        topics = topic_count(parameters.topics, topics_in_the_paper, documents.shape[0])
        passes = PASSES[parameters.engine] if parameters.passes == "auto" else parameters.passes

        def build(folder: Path) -> None:
            if documents.nnz:
                train = by_sampling if parameters.engine == "gibbs" else by_variational_em
                model = train(documents, topics, passes, parameters.seed, setup.checkpoint)
            else:
                model = Lda(np.zeros((documents.shape[1], topics)), np.full(topics, ALPHA))
            for name, array in model._asdict().items():
                np.save(folder / name, np.ascontiguousarray(array, np.float32))

        recipe = (source, topics, parameters.engine, passes, parameters.seed)
        folder = setup.store.model(f"lda-{fingerprint(*recipe)}", build)
        return cls(*(np.load(folder / f"{name}.npy") for name in cls._fields))

    def topics_of(self, counts: Floats) -> Floats:
        """Returns P(z | d): the variational parameters gamma of equation 1, normalised."""
        terms = np.flatnonzero(counts)
        likelihoods, counts = self.word_given_topic[terms], counts[terms]
        gamma = self.alpha + counts.sum() / len(self.alpha)
        for _ in range(MAX_ITERATIONS):
            logs = scipy.special.digamma(gamma)
            weights = np.exp(np.maximum(logs - logs.max(), -40))
            previous = gamma
            gamma = self.alpha + weights * ((counts / (likelihoods @ weights)) @ likelihoods)
            if np.abs(gamma - previous).sum() <= TOLERANCE * counts.sum():
                break
        return np.asarray(gamma / gamma.sum())


def by_sampling(
    documents: scipy.sparse.csr_array,
    topics: int,
    passes: int,
    seed: int,
    checkpoint: Callable[[], None],
) -> Lda:
    """Trains by collapsed Gibbs sampling. tomotopy also learns the prior."""
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=ALPHA, eta=WORD_PRIOR, seed=seed)
    for terms, counts in _rows(documents):
        if len(terms):
            model.add_doc(np.repeat(terms, counts.astype(int)).astype(str).tolist())
    for _ in range(passes):
        checkpoint()
        # With more workers the same seed would not give the same model.
        model.train(1, workers=1)
    table = np.array([model.get_topic_word_dist(topic) for topic in range(topics)]).T
    word_given_topic = np.full((documents.shape[1], topics), table.min())
    word_given_topic[list(map(int, model.used_vocabs))] = table
    return Lda(word_given_topic, np.array(model.alpha))


def by_variational_em(
    documents: scipy.sparse.csr_array,
    topics: int,
    passes: int,
    seed: int,
    checkpoint: Callable[[], None],
) -> Lda:
    model = gensim_model(documents, topics, passes, seed, checkpoint)
    return Lda(model.get_topics().T, model.alpha)


def gensim_model(
    documents: scipy.sparse.csr_array,
    topics: int,
    passes: int,
    seed: int,
    checkpoint: Callable[[], None],
) -> Any:
    if not find_spec("gensim"):
        raise Refusal(
            "The variational engine needs gensim, which has no build for Python 3.14. "
            "Set engine to gibbs, or use Python 3.13.",
            field="parameters",
        )
    from gensim.models import LdaModel
    from gensim.utils import FakeDict

    return LdaModel(
        GensimCorpus(documents, checkpoint),
        topics,
        FakeDict(documents.shape[1]),
        passes=passes,
        alpha=np.full(topics, ALPHA),
        eta=WORD_PRIOR,
        # These two settings select batch EM, as in the paper, instead of gensim's online updates.
        update_every=0,
        decay=0,
        chunksize=GensimCorpus.DOCUMENTS_PER_CHUNK,
        eval_every=None,
        random_state=seed,
    )


class GensimCorpus:
    DOCUMENTS_PER_CHUNK = 200

    def __init__(self, documents: scipy.sparse.csr_array, checkpoint: Callable[[], None]) -> None:
        self._documents, self._checkpoint = documents, checkpoint

    def __len__(self) -> int:
        return int(self._documents.shape[0])

    def __iter__(self) -> Iterator[list[tuple[int, float]]]:
        for number, (terms, counts) in enumerate(_rows(self._documents)):
            if number % self.DOCUMENTS_PER_CHUNK == 0:
                self._checkpoint()
            yield list(zip(terms.tolist(), counts.tolist(), strict=True))


def _rows(matrix: scipy.sparse.csr_array) -> Iterator[tuple[Any, Any]]:
    for start, end in pairwise(matrix.indptr):
        yield matrix.indices[start:end], matrix.data[start:end]

"""Wikipedia salience (Leong et al., section 5.2): PageRank over directional ESA similarity.

The paper's formula divides by C_i, and its prose then swaps the denominator. PageRank rewards
incoming edges, and the paper wants specific words such as "Microsoft" on top: so C_j it is.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from picturable.systems.base import CONCEPTS, FREQUENCIES, Document, Parameters, System, Training
from picturable.systems.candidates import (
    Candidate,
    best_first,
    candidates_of,
    phrases_under,
    profile_candidates,
)
from picturable.systems.store import fingerprint
from picturable.text.profiles import Profile

if TYPE_CHECKING:
    from picturable.text.indexes.concepts import Concepts

DAMPING = 0.85
# The graph is complete, so it would not fit in memory for the vocabulary of a whole book.
MAX_VERTICES = 1000

Matrix = NDArray[np.float64]


class WikipediaParameters(Parameters):
    denominator: Literal["target", "source"] = Field(
        default="target",
        description="Whose article count divides an edge: C_j favours specific words, "
        "and C_i general ones.",
    )


class Wikipedia(System[WikipediaParameters]):
    name = "wikipedia"
    summary = "Words that bring the others of the text to mind, going by Wikipedia's articles."
    parameters_type = WikipediaParameters

    _trained_on = ""

    @cached_property
    def concepts(self) -> "Concepts":
        source: Concepts = self.added(CONCEPTS)
        return source

    @property
    def uses(self) -> set[str]:
        phrases = phrases_under(self.profile)
        return {CONCEPTS, FREQUENCIES, *phrases} if phrases else {CONCEPTS}

    @property
    def learns(self) -> bool:
        return CONCEPTS not in self.setup.knowledge

    def fit(self, training: Training) -> None:
        from picturable.text.indexes.concepts import Concepts, build_index

        def build(folder: Path) -> None:
            texts = (example.document.text for example in training.examples())
            build_index(((text.text, text.key) for text in texts), folder)

        name = f"concepts-{fingerprint(training.items)}"
        self.concepts = Concepts(self.setup.store.model(name, build))
        self._trained_on = training.items

    def rank(self, document: Document) -> list[str]:
        return self.setup.store.ranking(
            self.signature(self._trained_on),
            document.text,
            lambda: [spelling for spelling, _ in self.scores(document)],
        )

    def scores(self, document: Document) -> list[tuple[str, float]]:
        vertices = self._vertices(document)
        if not vertices:
            return []
        spellings = document.key.distinct(Profile.CONTENT_WORDS.spellings(document.text))
        words = list(dict.fromkeys(word for vertex in vertices for word in vertex.words))
        edges = self._directional_similarity(words)
        if any(len(vertex.words) > 1 for vertex in vertices) or len(words) != len(vertices):
            idf = np.array([self.idf(document.language)(spellings[word]) for word in words])
            edges = text_to_text(
                edges, idf, [[*map(words.index, vertex.words)] for vertex in vertices]
            )
        # The scores are rounded so that floating-point error never breaks a tie.
        return best_first(zip(vertices, pagerank(edges).round(9).tolist(), strict=True))

    def _vertices(self, document: Document) -> list[Candidate]:
        """Returns the candidates that form the graph.

        A phrase is represented by all its content words, even if the profile admits only nouns.
        """
        text, key = document.text, document.key
        admitted = profile_candidates(document, self.profile)
        if phrases_under(self.profile):
            whole = candidates_of(text, Profile.CONTENT_WORDS.candidates(text), document.phrases)
            admitted = {
                name: candidate._replace(words=whole[name].words)
                for name, candidate in admitted.items()
            }
        vertices = list(admitted.values())
        if len(vertices) > MAX_VERTICES:
            frequency = Counter(map(key, self.profile.spellings(text)))
            frequency.update(key(text.spelling(phrase)) for phrase in document.phrases)
            vertices.sort(key=lambda vertex: -frequency[key(vertex.spelling)])
        return vertices[:MAX_VERTICES]

    def _directional_similarity(self, words: Sequence[str]) -> Matrix:
        """DSim(i, j) = C_ij / C * cos(ESA_i, ESA_j)."""
        together, cosine = self.concepts.compare(words)
        alone = np.maximum(np.diag(together), 1)
        divisor = alone[None, :] if self.parameters.denominator == "target" else alone[:, None]
        return together / divisor * cosine


def text_to_text(similarity: Matrix, idf: Matrix, texts: Sequence[Sequence[int]]) -> Matrix:
    """The text similarity of Mihalcea et al. (2006), in one direction only.

    The similarity from A to B is the idf-weighted mean, over A's words, of each word's best match
    in B. Averaging both directions would make the graph undirected.
    """
    best_match = np.stack([similarity[:, words].max(axis=1) for words in texts], axis=1)
    return np.stack([idf[words] @ best_match[words] / idf[words].sum() for words in texts])


def pagerank(edges: Matrix) -> Matrix:
    """Weighted PageRank, as in TextRank, without self-loops.

    A vertex with no outgoing edges links to every vertex.
    """
    size = len(edges)
    edges = edges * (1 - np.eye(size))
    outgoing = edges.sum(axis=1, keepdims=True)
    moves = np.divide(edges, outgoing, out=np.full_like(edges, 1 / size), where=outgoing > 0)
    # This solves S = (1 - d) + d * S @ moves directly, without iterating.
    return np.linalg.solve(np.eye(size) - DAMPING * moves.T, np.full(size, 1 - DAMPING))

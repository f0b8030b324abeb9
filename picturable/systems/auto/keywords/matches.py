"""What the picture says for a keyword, by SigLIP."""

from collections.abc import Sequence

import numpy as np

from picturable.errors import NoModel
from picturable.images import siglip
from picturable.images.features import SIGLIP_MODELS, Feature
from picturable.systems.auto.keywords import general
from picturable.systems.base import Document
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH

FEATURE = Feature.SIGLIP_2_SMALL
PROMPT = "this is a photo of a {}."
# Words are no longer alike below this cosine, once what all keywords share is taken away.
MIN_LIKENESS = 0.2
PLAINLY_SEEN, FAINTLY_SEEN = 3.5, 2.7
MAX_THINGS_SEEN = 20


def word_vectors(words: Sequence[str]) -> siglip.Vectors:
    return siglip.text_vectors(map(PROMPT.format, words), SIGLIP_MODELS[FEATURE][0])


def vectors_of(words: Sequence[str], language: str) -> siglip.Vectors:
    """The general keywords' vectors come with the package, so they need no text model."""
    listed = (general.by_key(language).get(Key(language)(word)) for word in words)
    vectors = [
        general.vectors()[keyword.number] if keyword else word_vectors([word])[0]
        for word, keyword in zip(words, listed, strict=True)
    ]
    return np.array(vectors, np.float32).reshape(-1, siglip.DIMENSIONS)


def best_sense(document: Document, senses: Sequence[str]) -> int:
    """Returns the index of the description that suits the picture, or 0 with no model to tell."""
    try:
        return int(np.argmax(word_vectors(senses) @ document.features(FEATURE)))
    except NoModel:
        return 0


def things_seen(document: Document) -> dict[str, float]:
    """Returns the general keywords that the picture may show, each with its match, best first."""
    if FEATURE not in document.stored_features:
        return {}
    matches = Matches(document).of_keywords
    best = np.argsort(-matches)[:MAX_THINGS_SEEN]
    names = ((general.keywords()[number].names, float(matches[number])) for number in best)
    return {
        name.get(document.language, name[ENGLISH]): round(match, 1)
        for name, match in names
        if match >= FAINTLY_SEEN
    }


class Matches:
    """A match counts the standard deviations by which a word suits the picture better than the
    general keywords do on average.
    """

    def __init__(self, document: Document) -> None:
        self._picture, self._centre = document.features(FEATURE), general.vectors().mean(axis=0)
        cosines = general.vectors() @ self._picture
        self._mean, self._spread = cosines.mean(), cosines.std()
        self.of_keywords = self.of(general.vectors())

    def of(self, vectors: siglip.Vectors) -> siglip.Vectors:
        return np.asarray((vectors @ self._picture - self._mean) / self._spread)

    def features(self, vectors: siglip.Vectors) -> list[dict[str, float]]:
        """Describes words that compete for the picture, each beside the others."""
        matches, centred = self.of(vectors), vectors - self._centre
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        likeness = (centred @ centred.T - MIN_LIKENESS).clip(0)
        # A word that is like a better one matches for that reason, as "squirrel" does a marmot.
        outdone = (likeness * (matches[None] - matches[:, None]).clip(0)).max(axis=1, initial=0)
        places = len(self.of_keywords) - np.sort(self.of_keywords).searchsorted(matches, "right")
        columns = {
            "match": matches.clip(-1, 6),
            "behind the best": (self.of_keywords.max() - matches).clip(0, 6),
            "place in the list": np.log1p(places),
            # A word whose vector lies amid all the keywords matches any picture.
            "blandness": 10 * (vectors @ self._centre / np.linalg.norm(self._centre) - 0.9),
            "outdone": outdone,
        }
        return [
            dict(zip(columns, row, strict=True)) for row in np.array([*columns.values()]).T.tolist()
        ]

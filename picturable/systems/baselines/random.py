"""The Random baseline (Leong et al., section 6): a draw from K words on each side of the picture.

The paper filters by part of speech first, so the window counts only words that the profile admits.
Where the picture's position is not known, the window is the whole text.
"""

import random
from bisect import bisect_left

from picturable.systems.base import Document, Parameters, System


class RandomWindow(System[Parameters]):
    name = "random"
    summary = "A random draw from the words nearest to the picture."
    parameters_type = Parameters

    def rank(self, document: Document) -> list[str]:
        window = self.profile.candidates(document.text)
        if document.image_offset is not None:
            middle = bisect_left(window, document.image_offset, key=lambda token: token.start)
            window = window[max(0, middle - self.parameters.k) : middle + self.parameters.k]
        words = list(document.key.distinct(map(document.text.spelling, window)).values())
        # Seeded by the text, so the draw does not depend on how items fall into chunks.
        random.Random(f"{self.parameters.seed} {document.text.text}").shuffle(words)
        return words

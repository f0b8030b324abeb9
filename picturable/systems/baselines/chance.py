"""What a tagger scores by luck alone. Unlike `random`, it ignores the picture's position."""

import random

from picturable.systems.base import Document, Parameters, System


class Chance(System[Parameters]):
    name = "chance"
    summary = "A uniform draw from the distinct words of the whole text."

    def rank(self, document: Document) -> list[str]:
        words = list(document.key.distinct(self.profile.spellings(document.text)).values())
        # Seeded by the text, so the draw does not depend on how items fall into chunks.
        random.Random(f"{self.parameters.seed} {document.text.text}").shuffle(words)
        return words

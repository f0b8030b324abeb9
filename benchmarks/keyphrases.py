"""Collections of texts with the phrases that people chose, as examples without pictures.

A row of a collection's .jsonl.gz has "title", "text", "language" and "keyphrases". The collections
have no dev split, so every fifth text serves as dev, and the others as test.
"""

import gzip
import json
from pathlib import Path

from PIL import Image

from picturable.systems.base import Document, Example
from picturable.systems.illustrators.base import NO_CAPTION
from picturable.text.analyser import analyse
from picturable.text.phrases import noun_phrases

DEV_STRIDE = 5


def keyphrase_examples(path: Path, split: str) -> list[Example]:
    with gzip.open(path) as file:
        lines = enumerate(file)
        rows = [json.loads(line) for n, line in lines if (n % DEV_STRIDE == 0) == (split == "dev")]
    titles, texts = (
        analyse([row[field] for row in rows], rows[0]["language"]) for field in ("title", "text")
    )
    blank = Image.new("RGB", (1, 1))
    return [
        Example(
            Document(title, text, None, lambda: blank, noun_phrases(text)),
            NO_CAPTION,
            [row["keyphrases"]],
        )
        for row, title, text in zip(rows, titles, texts, strict=True)
    ]

"""How many of a collection's keyphrases the starter offers, of those that occur in their texts.

    python -m benchmarks.phrase_recall KEYPHRASES.jsonl.gz

Each row has a "title", a "text" and "keyphrases". Phrases of one word are left out, because every
word is on offer.
"""

import gzip
import json
import re
import sys
from collections.abc import Sequence
from typing import Any

from picturable.text.analyser import analyse
from picturable.text.phrases import noun_phrases


def phrase_recall(rows: Sequence[dict[str, Any]]) -> tuple[int, int]:
    """Returns how many keyphrases are on offer, and how many occur in their texts."""
    found = present = 0
    texts = analyse([f"{row['title']}\n{row['text']}" for row in rows])
    for row, text in zip(rows, texts, strict=True):
        offered = {text.key(text.spelling(span)) for span in noun_phrases(text)}
        for phrase in row["keyphrases"]:
            pattern = rf"(?<!\w){re.escape(phrase)}(?!\w)"
            if " " in phrase and re.search(pattern, text.text, re.IGNORECASE):
                present += 1
                found += text.key(phrase) in offered
    return found, present


if __name__ == "__main__":
    with gzip.open(sys.argv[1]) as file:
        on_offer, in_texts = phrase_recall([json.loads(line) for line in file])
    print(f"{on_offer:,} of {in_texts:,}: {on_offer / in_texts:.1%}")

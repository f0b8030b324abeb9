"""Words that captions often have, but that nobody would keep as a tag.

No gold can teach this, so the penalties are set by hand.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from picturable.systems.auto.candidates import Candidate, Mention
from picturable.systems.auto.features import Column
from picturable.systems.base import Document
from picturable.text.indexes.frequencies import general_idf

VAGUENESS = "vagueness"
# A word with this idf is in one text of twelve: "people", "type", "use".
MAX_IDF_OF_A_VAGUE_WORD = 2.5
# Above this, a word before a number is a name such as "Falcon 9", and not "Chapter 9".
MAX_IDF_OF_A_LABEL = 4.5

_LICENCE = re.compile(r"\bCC(?:[ -]BY|0)\b")


def vagueness_of(candidates: Sequence[Candidate], document: Document) -> Column:
    text = document.text
    as_adjective = Counter(
        text.key(text.spelling(token)) for token in text.tokens if token.pos == "ADJ"
    )
    faults = np.zeros(len(candidates))
    for index, candidate in enumerate(candidates):
        mentions = candidate.mentions
        if _LICENCE.search(mentions[0].spelling):
            faults[index] = 5
        elif len(mentions[0].tokens) == 1 and " " not in candidate.key:
            idf = general_idf(candidate.key, document.language)
            is_name = 2 * sum(mention.is_name for mention in mentions) > len(mentions)
            numbered = sum(is_unit_or_label(mention, idf) for mention in mentions)
            faults[index] = (
                (idf < MAX_IDF_OF_A_VAGUE_WORD and not is_name)
                + 2 * (2 * numbered > len(mentions))
                + 2 * (as_adjective[candidate.key] > len(mentions))
            )
    return faults


def is_unit_or_label(mention: Mention, idf: float) -> bool:
    """True for "300 BCE", "5 percent", "Figure 2" and "December 7"."""
    text, span = mention.source.text, mention.span
    before, after = text[max(span.start - 2, 0) : span.start], text[span.end : span.end + 2]
    is_label = after.strip()[:1].isdigit() and idf < MAX_IDF_OF_A_LABEL
    return is_label or before.strip()[-1:].isdigit()

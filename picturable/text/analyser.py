"""Tokens, parts of speech, lemmas and sentences, from spaCy."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from picturable.text import english_model
from picturable.text.analysis import Analysis, Token

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy's memory use grows with the tokens in a batch. These two limits keep a process near 400 MB
# for a text of any length, and larger batches are no faster.
BATCH_SIZE = 16
PIECE_LENGTH = 6_000


@cache
def pipeline() -> "Language":
    # spaCy takes seconds to import, and web processes never need it.
    import spacy

    nlp = spacy.load(english_model.locate(), exclude=["parser", "ner"])
    nlp.enable_pipe("senter")
    return nlp


def analyse(texts: Sequence[str]) -> list[Analysis]:
    tokens: list[list[Token]] = [[] for _ in texts]
    pieces = (
        (piece, (index, offset))
        for index, text in enumerate(texts)
        for offset, piece in _pieces(text)
    )
    for doc, (index, offset) in pipeline().pipe(pieces, as_tuples=True, batch_size=BATCH_SIZE):
        text_tokens = tokens[index]
        for sentence in doc.sents:
            number = text_tokens[-1].sentence + 1 if text_tokens else 0
            for token in sentence:
                if not token.is_space:
                    start = offset + token.idx
                    end = start + len(token)
                    lemma = "_".join(token.lemma_.split()) or token.text
                    text_tokens.append(
                        Token(start, end, token.pos_ or "X", lemma, token.is_stop, number)
                    )
    return [Analysis(text, text_tokens) for text, text_tokens in zip(texts, tokens, strict=True)]


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Splits a long text into pieces, and yields each piece with its offset.

    A cut falls at a line end if possible, otherwise after a sentence, otherwise after a word.
    """
    start = 0
    while start < len(text):
        end = start + PIECE_LENGTH
        if end < len(text):
            breaks = (text.rfind(mark, start, end) + len(mark) for mark in ("\n", ". ", " "))
            end = next((cut for cut in breaks if cut > start + PIECE_LENGTH // 2), end)
        yield start, text[start:end]
        start = end

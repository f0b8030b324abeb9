"""Tokens, parts of speech, lemmas and sentences, from each language's spaCy model."""

import gzip
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from picturable.text import plain_analyser, stop_words
from picturable.text.analysis import Analysis, Token
from picturable.text.casing import in_sentence_case
from picturable.text.debris import without_debris
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH, LANGUAGES, UNSPACED_LANGUAGES
from picturable.text.pipelines import pipeline
from picturable.text.typesetting import Plain, with_offsets

if TYPE_CHECKING:
    from spacy.language import Language


# spaCy's memory use grows with the tokens in a batch. These two limits keep a process near 400 MB
# for a text of any length, and larger batches are no faster.
BATCH_SIZE = 16
PIECE_LENGTH = 6_000


def analyse(texts: Sequence[str], language: str = ENGLISH) -> list[Analysis]:
    # The pictures of one page or one shoot often have the same text.
    distinct = list(dict.fromkeys(texts))
    plain = [with_offsets(_prose(text, language), language) for text in distinct]
    prose = [one.text for one in plain]
    if language in LANGUAGES:
        tokens = _tokens(prose, pipeline(language))
    else:
        tokens = [list(plain_analyser.tokens_of(text, language)) for text in prose]
    analyses = {
        text: Analysis(text, _in_source(own, source), Key(language))
        for text, own, source in zip(distinct, tokens, plain, strict=True)
    }
    return [analyses[text] for text in texts]


def _prose(text: str, language: str) -> str:
    """Returns the text as the language's model knows prose, with every offset unchanged."""
    has_spaces = language not in UNSPACED_LANGUAGES
    text = without_debris(in_sentence_case(text, language), has_spaces=has_spaces)
    return text.translate(_simplified_characters()) if language == "zh" else text


@cache
def _simplified_characters() -> dict[int, str]:
    """The Chinese model has learnt only simplified characters, and wordfreq has a table of them."""
    import msgpack

    # The file is read directly, because wordfreq's own reader imports a tokeniser.
    packed = files("wordfreq").joinpath("data", "_chinese_mapping.msgpack.gz").read_bytes()
    return dict(msgpack.loads(gzip.decompress(packed), strict_map_key=False))


def _in_source(tokens: list[Token], plain: Plain) -> list[Token]:
    if isinstance(plain.starts, range):
        return tokens
    return [
        token._replace(start=plain.starts[token.start], end=plain.ends[token.end - 1])
        for token in tokens
    ]


def _tokens(texts: Sequence[str], nlp: "Language") -> list[list[Token]]:
    tokens: list[list[Token]] = [[] for _ in texts]
    pieces = (
        (piece, (index, offset))
        for index, text in enumerate(texts)
        for offset, piece in _pieces(text)
    )
    for doc, (index, offset) in nlp.pipe(pieces, as_tuples=True, batch_size=BATCH_SIZE):
        text_tokens = tokens[index]
        for sentence in doc.sents:
            number = text_tokens[-1].sentence + 1 if text_tokens else 0
            for token in sentence:
                if not token.is_space:
                    start = offset + token.idx
                    pos, is_stop = stop_words.reading(token)
                    lemma = "_".join(token.lemma_.split() or token.text.split())
                    text_tokens.append(
                        Token(start, start + len(token), pos, lemma, is_stop, number)
                    )
    return tokens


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

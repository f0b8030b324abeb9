"""Documents and training sets for systems, without a database."""

from dataclasses import replace
from itertools import product
from random import Random

from PIL import Image, ImageDraw

from picturable.systems.base import Document, Example, KnowledgeSource, Training
from picturable.systems.store import fingerprint
from picturable.text.analyser import analyse
from picturable.text.analysis import Analysis
from picturable.text.indexes.concepts import build_index
from picturable.text.keys import Key
from picturable.text.phrases import noun_phrases


def drawing(shape, colour="black", seed=0):
    """Scattered discs, crosses or wedges: SIFT tells the shapes apart, and the grid the colours."""
    picture, random = Image.new("RGB", (120, 100), "white"), Random(seed)
    pen = ImageDraw.Draw(picture)
    for left, top in product(range(8, 100, 28), range(6, 80, 30)):
        x, y, size = left + random.randrange(6), top + random.randrange(6), random.randrange(14, 20)
        if shape == "disc":
            pen.ellipse([x, y, x + size, y + size], colour)
        elif shape == "cross":
            pen.line([x, y, x + size, y + size], colour, 3)
            pen.line([x, y + size, x + size, y], colour, 3)
        else:
            pen.polygon([x, y + size, x + size, y + size, x + size / 2, y], colour)
    return picture


def document(text, title="", image_offset=None, picture=None):
    analysed_title, analysed = analyse([title, text])
    picture = picture or drawing("disc", seed=len(text))
    phrases = noun_phrases(analysed)
    return Document(analysed_title, analysed, image_offset, lambda: picture, phrases)


def repeated(given, words):
    """A text of at least that many words, without the minute that analysing it would take."""
    text, tokens = given.text.text + "\n", given.text.tokens
    shifts = [len(text) * n for n in range(words // len(given.text.words()) + 1)]

    def shifted(parts):
        return [p._replace(start=p.start + by, end=p.end + by) for by in shifts for p in parts]

    long_text = Analysis(text * len(shifts), shifted(tokens))
    return replace(given, text=long_text, phrases=shifted(given.phrases))


def training(rows):
    """From a text, a caption and votes for each item."""
    examples = [
        Example(document(text), *analyse([caption]), votes) for text, caption, votes in rows
    ]
    return Training(lambda: examples, items=fingerprint(rows), gold="")


def added(source):
    return KnowledgeSource(1, lambda: source)


def build_concepts(articles, folder):
    build_index(((article, Key()) for article in articles), folder)

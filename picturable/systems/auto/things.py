"""A general list of things that pictures show, with their names in several languages."""

import csv
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from picturable.images import siglip
from picturable.systems.sight import PROMPT
from picturable.systems.store import Store, fingerprint
from picturable.text.languages import ENGLISH

FILE = Path(__file__).with_name("things.csv")


@cache
def names_in(language: str) -> list[str]:
    """Returns an empty list for a language that the table has no column for."""
    rows = csv.DictReader(FILE.read_text("utf-8").splitlines())
    return [row[language] for row in rows if language in row]


def vectors_of_things(model: str, encode: siglip.TextEncoder) -> siglip.Vectors:
    """The English names stand for all languages. Encoding takes a while, so it is done once."""
    prompts = [PROMPT.format(name) for name in names_in(ENGLISH)]
    store = Store(user_cache_path("picturable", ensure_exists=True))
    name = f"things-{fingerprint(model, siglip.MERGES, prompts)}"
    folder = store.model(name, lambda new: np.save(new / "vectors.npy", encode(prompts, model)))
    return np.asarray(np.load(folder / "vectors.npy"))

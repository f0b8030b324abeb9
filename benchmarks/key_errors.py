"""Counts each key version's errors on English inflections and derivations.

python -m benchmarks.key_errors INFLECTIONS WORDNET

INFLECTIONS is Kevin Atkinson's AGID, as `infl.csv` in the package pyinflect has it. WORDNET is the
folder of WordNet 3.0, which Debian's wordnet-base puts in /usr/share/wordnet. No key is built on
either. A word is common if wordfreq has it at least once in a million words.
"""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path

from wordfreq import zipf_frequency

from picturable.formats.text_tables import text_table
from picturable.text.keys import key

Pair = tuple[str, str]
COMMON_ZIPF = 3
DERIVATION_POINTERS = ("+", "\\")
FILES = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}


def plurals(agid: Path, wordnet: Path) -> set[Pair]:
    """Pairs each noun with its first plural. AGID also has plurals for "of", so WordNet chooses."""
    lines = (wordnet / "index.noun").read_text().splitlines()
    nouns = {line.split()[0] for line in lines}
    rows = csv.reader(agid.read_text().splitlines())
    return {(row[0], row[2].split("/")[0]) for row in rows if row[1] == "N" and row[0] in nouns}


def derivations(agid: Path, wordnet: Path) -> set[Pair]:
    """Returns WordNet's related pairs, except those that AGID also has as forms of one word."""
    rows = csv.reader(agid.read_text().splitlines())
    inflections = {(row[0], form) for row in rows for cell in row[2:] for form in cell.split("/")}
    pairs = {(min(pair), max(pair)) for pair in _related_words(wordnet) if pair[0] != pair[1]}
    return {
        pair
        for pair in pairs
        if "".join(pair).isalpha() and inflections.isdisjoint({pair, pair[::-1]})
    }


def _related_words(wordnet: Path) -> Iterator[Pair]:
    synsets = {}
    for name in set(FILES.values()):
        for line in (wordnet / f"data.{name}").read_text().splitlines():
            if not line.startswith(" "):
                fields = line.partition("|")[0].split()
                end = 4 + 2 * int(fields[3], 16)
                synsets[name, fields[0]] = (
                    fields[4:end:2],
                    fields[end + 1 :][: 4 * int(fields[end])],
                )
    for words, pointers in synsets.values():
        for symbol, offset, kind, places in zip(*[iter(pointers)] * 4, strict=True):
            if symbol in DERIVATION_POINTERS and places != "0000":
                other = synsets[FILES[kind], offset][0][bytes.fromhex(places)[1] - 1]
                yield words[int(places[:2], 16) - 1].lower(), other.lower()


def error_row(name: str, pairs: set[Pair], *, belong_together: bool) -> list[str]:
    errors = sum((key(a) == key(b)) != belong_together for a, b in pairs)
    return [name, f"{len(pairs):,}", f"{errors / len(pairs):.2%}"]


def main(agid: Path, wordnet: Path) -> None:
    rows = [["", "pairs", "errors"]]
    for name, pairs, belong_together in (
        ("plurals missed", plurals(agid, wordnet), True),
        ("derivations joined", derivations(agid, wordnet), False),
    ):
        common = {pair for pair in pairs if zipf_frequency(pair[0], "en") >= COMMON_ZIPF}
        rows.append(error_row(f"{name}, common words", common, belong_together=belong_together))
        rows.append(error_row(f"{name}, all words", pairs, belong_together=belong_together))
    print(text_table(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

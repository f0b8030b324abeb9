"""Reading a vocabulary: SKOS, Annif's TSV or CSV, a Lightroom keyword list, or one term a line."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from picturable.errors import Refusal
from picturable.files import open_file
from picturable.formats.csv_files import HEADER_SEARCH_ROWS, csv_rows, place
from picturable.formats.knowledge import skos
from picturable.formats.knowledge.sources import PAGE_SUFFIXES, Source
from picturable.formats.lines import DEFAULT_ENCODING, decoded_lines
from picturable.text.indexes.vocabulary import ANY_LANGUAGE, MAX_TERM_LENGTH, MAX_TERMS, Concept

MAX_LIST_BYTES = 50_000_000
FORMATS = "SKOS (.ttl or .rdf), Annif's TSV or CSV, a Lightroom keyword list, or one term a line"

_ANNIF_LINE = re.compile(r'"?(?:<[^<>\s]+>|\w+://\S+)"? *\t([^\t]*)')
_ANNIF_HEADING = re.compile(r"(?=.*\buri\b).*\blabel[_ ][a-z]{2}\b", re.IGNORECASE)
_OTHER_SYNTAX = re.compile(r"""@prefix|PREFIX |<[a-z?!]|[\[{]\s*["{]|[\[{]$""")


def read_vocabulary(source: Source) -> list[Concept]:
    if source.suffix in (".json", ".jsonl", ".jsonld", ".xlsx", ".zip", *PAGE_SUFFIXES):
        raise Refusal(f"{source.name} is not a vocabulary. Give {FORMATS}.")
    is_skos = source.suffix in (*skos.TURTLE_SUFFIXES, *skos.XML_SUFFIXES)
    if is_skos:
        concepts = skos.read_skos(source)
    else:
        lines = _decoded(source)
        is_table = any(map(_ANNIF_HEADING.match, lines[:HEADER_SEARCH_ROWS]))
        concepts = (
            _tabled_concepts(lines, source) if is_table else _listed_concepts(_terms(lines, source))
        )
    if not concepts:
        raise Refusal(f"{source.name} has no {'skos:prefLabel' if is_skos else 'terms'}.")
    return concepts


def read_vocabulary_file(path: Path, encoding: str = DEFAULT_ENCODING) -> list[Concept]:
    with open_file(path) as file:
        return read_vocabulary(Source(path.name, file, encoding))


def read_block_list(path: Path, encoding: str = DEFAULT_ENCODING) -> list[str]:
    with open_file(path) as file:
        source = Source(path.name, file, encoding)
        return [term for _, term in _terms(_decoded(source), source)]


def _decoded(source: Source) -> list[str]:
    lines = decoded_lines(source.whole(MAX_LIST_BYTES), source.name, source.encoding)
    listed = list(islice(lines, MAX_TERMS + 1))
    if len(listed) > MAX_TERMS:
        raise Refusal(f"{source.name} has over {MAX_TERMS:,} lines.")
    return listed


def _tabled_concepts(lines: list[str], source: Source) -> list[Concept]:
    """Annif's CSV has a column of labels for each language."""
    concepts = []
    for number, row in csv_rows(lines, lambda headings: "uri" in headings, "the column uri"):
        source.tick()
        if isinstance(row, Refusal):
            raise Refusal(f"{place(source.name, number)}: {row}")
        labels = {
            heading.split("_")[1]: " ".join(label.split())
            for heading, label in row.items()
            if heading.startswith("label_") and label.strip()
        }
        if any(len(label) > MAX_TERM_LENGTH for label in labels.values()):
            raise Refusal(
                f"{place(source.name, number)} has a label of over {MAX_TERM_LENGTH} characters."
            )
        concepts += [Concept(labels, {})] if labels else []
    return concepts


def _terms(lines: list[str], source: Source) -> list[tuple[int, str]]:
    """Returns the indentation and the term of each line that has one."""
    terms: list[tuple[int, str]] = []
    first_of_annif = None
    for number, line in enumerate(lines, start=1):
        source.tick()
        annif = _ANNIF_LINE.match(line.strip())
        term = annif[1].strip() if annif else line.strip()
        if fault := _fault_of(term, source.suffix):
            raise Refusal(f"{source.name}, line {number} {fault}. Give {FORMATS}.")
        if annif and first_of_annif is None:
            first_of_annif = len(terms)
        if term.startswith('"') and term.endswith('"'):
            term = term[1:-1].replace('""', '"')
        if term:
            indentation = "" if annif else line.removesuffix(line.lstrip())
            terms.append((len(indentation.expandtabs(4)), " ".join(term.split())))
    # Whatever stands above Annif's rows is a title.
    return terms[first_of_annif:]


def _fault_of(term: str, suffix: str) -> str | None:
    if term.startswith("<http"):
        return "has an address that is not followed by a tab and a label"
    if _OTHER_SYNTAX.match(term):
        return "is RDF, HTML or JSON, which the file's ending does not say"
    if "\t" in term or (suffix == ".csv" and re.search("[,;]", re.sub('"[^"]*"', "", term))):
        return "has several columns"
    return f"is over {MAX_TERM_LENGTH} characters long" if len(term) > MAX_TERM_LENGTH else None


def _listed_concepts(lines: Iterable[tuple[int, str]]) -> list[Concept]:
    """In Lightroom's lists, {braces} mark a synonym, and [brackets] a heading that is no term.

    A line may also be a whole path, such as "Animals|Birds|puffin".
    """
    concepts: list[Concept] = []
    on_paths: dict[tuple[int | None, str], int] = {}
    # The lines above that are indented less, each with its concept. A heading has none.
    parents: list[tuple[int, int | None]] = []
    for indentation, term in lines:
        if term.startswith("{") and term.endswith("}"):
            owners = [number for depth, number in parents if depth < indentation]
            owner = owners[-1] if owners else parents[-1][1] if parents else None
            if owner is not None:
                concepts[owner].synonyms.setdefault(ANY_LANGUAGE, []).append(term[1:-1].strip())
            continue
        parents = [(depth, number) for depth, number in parents if depth < indentation]
        if term.startswith("[") and term.endswith("]"):
            parents.append((indentation, None))
        else:
            broader = next((number for _, number in parents[::-1] if number is not None), None)
            for name in filter(None, map(str.strip, term.split("|"))):
                if (broader, name) not in on_paths:
                    on_paths[broader, name] = len(concepts)
                    concepts.append(Concept({ANY_LANGUAGE: name}, {}, broader))
                broader = on_paths[broader, name]
            parents.append((indentation, broader))
    return concepts

"""The concepts of a SKOS or SKOS-XL thesaurus, in Turtle, N-Triples or RDF/XML."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from picturable.errors import Refusal
from picturable.formats.knowledge.sources import Source
from picturable.formats.lines import decoded_lines
from picturable.text.indexes.vocabulary import ANY_LANGUAGE, MAX_TERM_LENGTH, Concept

TURTLE_SUFFIXES, XML_SUFFIXES = (".ttl", ".n3", ".nt"), (".rdf", ".xml", ".owl", ".skos")
MAX_BYTES, MAX_TRIPLES, MAX_ADDRESS_LENGTH = 100_000_000, 3_000_000, 500
SKOS = "http://www.w3.org/2004/02/skos/core#"
XL = "http://www.w3.org/2008/05/skos-xl#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
RETIRED_BY_IPTC = "http://cv.iptc.org/newscodes/ikos/retired"
# These have labels too, but are no terms.
CONTAINERS = {f"{SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")}

Triple = tuple[Any, str, Any]


def read_skos(source: Source) -> list[Concept]:
    labels: defaultdict[Any, list[Any]] = defaultdict(list)
    synonyms: defaultdict[Any, list[Any]] = defaultdict(list)
    broader, left_out = dict[Any, Any](), set[Any]()
    for subject, predicate, value in _with_plain_labels(_triples(source)):
        if predicate == f"{SKOS}prefLabel":
            labels[subject].append(value)
        elif predicate in (f"{SKOS}altLabel", f"{SKOS}hiddenLabel"):
            synonyms[subject].append(value)
        elif predicate == f"{SKOS}broader":
            broader.setdefault(subject, value)
        elif predicate == f"{SKOS}narrower":
            broader.setdefault(value, subject)
        elif (
            (predicate == TYPE and value.value in CONTAINERS)
            or (predicate == DEPRECATED and value.value in ("true", "1"))
            or predicate == RETIRED_BY_IPTC
        ):
            left_out.add(subject)
    subjects = [subject for subject in labels if subject not in left_out]
    position = {subject: number for number, subject in enumerate(subjects)}
    return [
        _concept(labels[subject], synonyms[subject], position.get(broader.get(subject)))
        for subject in subjects
    ]


def _with_plain_labels(triples: Iterable[Triple]) -> Iterator[Triple]:
    """In SKOS-XL a label is a resource, whose literal form may stand anywhere in the file."""
    links, forms = [], {}
    for subject, predicate, value in triples:
        if predicate == f"{XL}literalForm":
            forms[subject] = value
        elif predicate.startswith(XL):
            links.append((subject, predicate.replace(XL, SKOS), value))
        else:
            yield subject, predicate, value
    yield from ((subject, link, forms[label]) for subject, link, label in links if label in forms)


def _concept(labels: list[Any], synonyms: list[Any], broader: int | None) -> Concept:
    """Of two preferred labels in one language, such as en-GB and en-US, one becomes a synonym."""
    concept = Concept({}, {}, broader)
    for index, literal in enumerate([*labels, *synonyms]):
        language = (getattr(literal, "language", None) or ANY_LANGUAGE).partition("-")[0]
        name = " ".join(literal.value.replace("\0", "").split())
        if index < len(labels) and language not in concept.labels:
            concept.labels[language] = name
        else:
            concept.synonyms.setdefault(language, []).append(name)
    return concept


def _triples(source: Source) -> Iterator[Triple]:
    from pyoxigraph import RdfFormat, parse

    try:
        with source.whole(MAX_BYTES) as file:
            if source.suffix in XML_SUFFIXES:
                # lxml limits the expansion of entities, and reads any declared encoding.
                root = etree.parse(file, etree.XMLParser(resolve_entities="internal")).getroot()
                text, syntax = etree.tostring(root, encoding="unicode"), RdfFormat.RDF_XML
            else:
                text = "".join(decoded_lines(file, source.name, source.encoding))
                syntax = RdfFormat.TURTLE
        for number, triple in enumerate(parse(text, syntax, base_iri="file:///", lenient=True)):
            source.tick()
            _check(source.name, number, triple)
            yield triple.subject, triple.predicate.value, triple.object
    except MemoryError:
        # The parser raises this for one value that is too long for its buffer.
        raise Refusal(f"{source.name} has a value that is far too long.") from None
    except SyntaxError as error:
        raise Refusal(f"{source.name} is not valid RDF. {error.msg}.") from None


def _check(name: str, number: int, triple: Any) -> None:
    """A prefix lets a small file spell out any number of long addresses."""
    from pyoxigraph import Literal

    if number >= MAX_TRIPLES:
        raise Refusal(f"{name} has over {MAX_TRIPLES:,} statements.")
    predicate, value = triple.predicate.value, triple.object
    addresses = [triple.subject, triple.predicate, *([] if isinstance(value, Literal) else [value])]
    if any(len(str(address)) > MAX_ADDRESS_LENGTH for address in addresses):
        raise Refusal(f"{name} has an address of over {MAX_ADDRESS_LENGTH:,} characters.")
    is_label = predicate.startswith((SKOS, XL)) and predicate.endswith(("Label", "literalForm"))
    if is_label and isinstance(value, Literal) and len(value.value) > MAX_TERM_LENGTH:
        raise Refusal(
            f"{name} has a label of over {MAX_TERM_LENGTH} characters: “{value.value[:40]}…”."
        )

"""An XMP packet. Adding to one property leaves everything else in it as it was."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree

from picturable.errors import Refusal

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"
EMPTY_PACKET = f"""\
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF}">
 </rdf:RDF>
</x:xmpmeta>
""".encode()
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


class Property(NamedTuple):
    prefix: str
    namespace: str
    name: str
    container: str = "Bag"

    @property
    def tag(self) -> str:
        return f"{{{self.namespace}}}{self.name}"


TITLE = Property("dc", DUBLIN_CORE, "title", "Alt")
DESCRIPTION = Property("dc", DUBLIN_CORE, "description", "Alt")
HEADLINE = Property("photoshop", "http://ns.adobe.com/photoshop/1.0/", "Headline")
SUBJECT = Property("dc", DUBLIN_CORE, "subject")
LIGHTROOM_PATHS = Property("lr", "http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject")
DIGIKAM_PATHS = Property("digiKam", "http://www.digikam.org/ns/1.0/", "TagsList", "Seq")


class Packet:
    def __init__(self, content: bytes = EMPTY_PACKET, name: str = "The XMP") -> None:
        parser = etree.XMLParser(resolve_entities="internal", huge_tree=True)
        try:
            root = etree.fromstring(content, parser)
        except etree.XMLSyntaxError as error:
            raise Refusal(f"{name} is damaged: {error.msg}.") from None
        rdf = next(root.iter(f"{{{RDF}}}RDF"), None)
        if rdf is None:
            raise Refusal(f"{name} is XML, but not XMP.")
        self._rdf = rdf

    def __bytes__(self) -> bytes:
        return etree.tostring(self._rdf.getroottree(), encoding="utf-8") + b"\n"

    def values(self, wanted: Property) -> list[str]:
        """Returns a property's values. Of a text in several languages, the default comes first."""
        found: list[str | None] = []
        for description in self._rdf:
            found.append(description.get(wanted.tag))
            for element in description.iterchildren(wanted.tag):
                entries = sorted(element.iter(f"{{{RDF}}}li"), key=_is_translation)
                found += [entry.text for entry in entries or [element]]
        return [value.strip() for value in found if value and value.strip()]

    def add(self, wanted: Property, values: Sequence[str]) -> None:
        container = self._container(wanted)
        for value in values:
            _append(container, f"{{{RDF}}}li").text = value

    def _container(self, wanted: Property) -> etree._Element:
        element = self._rdf.find(f"*/{wanted.tag}")
        if element is None:
            return self._new_container(wanted)
        container = element.find(f"{{{RDF}}}*")
        if container is None:
            # Some programs write a list of one value as plain text.
            value, element.text = (element.text or "").strip(), None
            container = _append(element, f"{{{RDF}}}{wanted.container}")
            if value:
                _append(container, f"{{{RDF}}}li").text = value
        return container

    def _new_container(self, wanted: Property) -> etree._Element:
        descriptions = self._rdf.findall(f"{{{RDF}}}Description")
        # XMP wants all descriptions of a packet to be about the same thing.
        about = descriptions[0].get(f"{{{RDF}}}about", "") if descriptions else ""
        description = _append(self._rdf, f"{{{RDF}}}Description", wanted)
        description.set(f"{{{RDF}}}about", about)
        container = _append(_append(description, wanted.tag), f"{{{RDF}}}{wanted.container}")
        for earlier in descriptions:
            if value := earlier.attrib.pop(wanted.tag, ""):
                _append(container, f"{{{RDF}}}li").text = value
        return container


def _is_translation(entry: etree._Element) -> bool:
    return entry.get(_LANGUAGE, "x-default") != "x-default"


def _append(parent: etree._Element, tag: str, declaring: Property | None = None) -> etree._Element:
    """Adds a child on a line of its own."""
    indent = "\n" + " " * len(list(parent.iterancestors()))
    if len(parent):
        parent[-1].tail = f"{indent} "
    else:
        parent.text = f"{indent} "
    namespaces = {declaring.prefix: declaring.namespace} if declaring else None
    child = etree.SubElement(parent, tag, nsmap=namespaces)
    child.tail = indent
    return child

"""An XMP packet. Changing one property leaves everything else in it as it was."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence, Set
from copy import deepcopy
from typing import NamedTuple

from lxml import etree

from picturable.errors import Refusal

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "GDepth": "http://ns.google.com/photos/1.0/depthmap/",
    "GImage": "http://ns.google.com/photos/1.0/image/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    # Programs disagree on this namespace's last slash.
    "microsoft": "http://ns.microsoft.com/photo/1.0",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "picturable": "urn:picturable:xmp/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
}
EMPTY_PACKET = f"""\
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF}">
 </rdf:RDF>
</x:xmpmeta>
""".encode()
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_ABOUT, _DESCRIPTION, _ENTRY = (f"{{{RDF}}}{name}" for name in ("about", "Description", "li"))
_LANGUAGE, _DEFAULT_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang", "x-default"


class Property(NamedTuple):
    prefix: str
    name: str
    container: str = ""
    """Bag or Seq for a list, Alt for a text in several languages, and nothing for one value."""

    @property
    def tag(self) -> str:
        return f"{{{NAMESPACES[self.prefix]}}}{self.name}"


TITLE = Property("dc", "title", "Alt")
DESCRIPTION = Property("dc", "description", "Alt")
HEADLINE = Property("photoshop", "Headline")
SUBJECT = Property("dc", "subject", "Bag")
LIGHTROOM_PATHS = Property("lr", "hierarchicalSubject", "Bag")
DIGIKAM_PATHS = Property("digiKam", "TagsList", "Seq")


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

    def copy(self) -> "Packet":
        return Packet(bytes(self))

    def digest(self) -> str:
        """Returns a hash of what the packet says, which other line ends do not change."""
        nodes = [
            (node.tag if isinstance(node.tag, str) else "", node.items(), (node.text or "").strip())
            for node in self._rdf.getroottree().iter()
        ]
        return hashlib.sha256(json.dumps(nodes).encode()).hexdigest()

    def properties(self, prefix: str) -> list[Property]:
        """Returns the properties that the packet has of one namespace."""
        start = Property(prefix, "").tag
        tags = (tag for description in self._descriptions() for tag in _tags_in(description))
        return [Property(prefix, tag.removeprefix(start)) for tag in tags if tag.startswith(start)]

    def values(self, wanted: Property) -> list[str]:
        """Returns a property's values. Of a text in several languages, the default comes first."""
        found: list[str | None] = []
        for description in self._descriptions():
            found.append(description.get(wanted.tag))
            for element in description.iterchildren(wanted.tag):
                entries = sorted(element.iter(_ENTRY), key=_is_translation)
                # An entry with qualifiers has its text in a child.
                found += [
                    entry.findtext(f".//{{{RDF}}}value") if len(entry) else entry.text
                    for entry in entries or [element]
                ]
        return [value.strip() for value in found if value and value.strip()]

    def value(self, wanted: Property) -> str:
        return next(iter(self.values(wanted)), "")

    def set(self, wanted: Property, values: Sequence[str]) -> None:
        """Replaces a property's values. A text keeps its translations."""
        values = [NOT_IN_XML.sub(" ", value) for value in values]
        languages = self._rdf.find(f"*/{wanted.tag}/{{{RDF}}}Alt")
        if values and languages is not None:
            _set_default_text(languages, values[0])
        elif self.values(wanted) != values:
            self.remove(wanted)
            if values:
                _fill(_append(self._description_for(wanted), wanted.tag), wanted, values)

    def add(self, wanted: Property, values: Sequence[str]) -> None:
        """Appends to a list."""
        if values:
            container = self._container(wanted)
            for value in values:
                _append(container, _ENTRY).text = value

    def discard(self, wanted: Property, is_unwanted: Callable[[str], bool]) -> None:
        """Removes entries from a list, and the list with its last entry."""
        if not any(map(is_unwanted, self.values(wanted))):
            return
        entries = self._rdf.findall(f"*/{wanted.tag}/*/{_ENTRY}")
        unwanted = [entry for entry in entries if is_unwanted((entry.text or "").strip())]
        if len(unwanted) == len(entries):
            self.remove(wanted)
            return
        for entry in unwanted:
            _detach(entry)

    def remove(self, *unwanted: Property) -> None:
        self._remove_tags({one.tag for one in unwanted})

    def update(self, other: "Packet") -> None:
        """Takes over all of another packet's properties, in place of any of the same name."""
        descriptions = [deepcopy(one) for one in other._descriptions() if any(_tags_in(one))]
        self._remove_tags({tag for one in descriptions for tag in _tags_in(one)})
        for description in descriptions:
            description.set(_ABOUT, self._about())
            description.tail = _make_room(self._rdf)
            self._rdf.append(description)

    def _descriptions(self) -> list[etree._Element]:
        return list(self._rdf.iterchildren(etree.Element))

    def _remove_tags(self, tags: Set[str]) -> None:
        for description in self._descriptions():
            present = {tag for tag in _tags_in(description) if tag in tags}
            for tag in present:
                description.attrib.pop(tag, "")
                for element in description.findall(tag):
                    _detach(element)
            if present and not any(_tags_in(description)):
                _detach(description)

    def _container(self, wanted: Property) -> etree._Element:
        element = self._rdf.find(f"*/{wanted.tag}")
        # Some programs write a list of one value as plain text, or as an attribute.
        if element is None:
            earlier = [one.attrib.pop(wanted.tag, "") for one in self._descriptions()]
            element = _append(self._new_description(wanted), wanted.tag)
        elif (container := element.find(f"{{{RDF}}}*")) is not None:
            return container
        else:
            earlier, element.text = [(element.text or "").strip()], None
        _fill(element, wanted, list(filter(None, earlier)))
        return element[-1]

    def _description_for(self, wanted: Property) -> etree._Element:
        namespace = NAMESPACES[wanted.prefix]
        declaring = [one for one in self._descriptions() if namespace in one.nsmap.values()]
        return declaring[0] if declaring else self._new_description(wanted)

    def _new_description(self, wanted: Property) -> etree._Element:
        about = self._about()
        description = _append(self._rdf, _DESCRIPTION, {wanted.prefix: NAMESPACES[wanted.prefix]})
        description.set(_ABOUT, about)
        return description

    def _about(self) -> str:
        """XMP wants all descriptions of a packet to be about the same thing."""
        return next((one.get(_ABOUT, "") for one in self._descriptions()), "")


def _tags_in(description: etree._Element) -> Iterator[str]:
    attributes = map(str, description.keys())
    yield from (name for name in attributes if name.startswith("{") and name != _ABOUT)
    yield from (str(element.tag) for element in description.iterchildren(etree.Element))


def _is_translation(entry: etree._Element) -> bool:
    return entry.get(_LANGUAGE, _DEFAULT_LANGUAGE) != _DEFAULT_LANGUAGE


def _set_default_text(languages: etree._Element, text: str) -> None:
    """The default text is usually repeated under its own language, and both must change."""
    entries = languages.findall(_ENTRY)
    default = next((entry for entry in entries if not _is_translation(entry)), None)
    if default is None:
        default = etree.Element(_ENTRY, {_LANGUAGE: _DEFAULT_LANGUAGE})
        languages.insert(0, default)
    for entry in [default, *(entry for entry in entries if entry.text == default.text)]:
        entry.text = text


def _fill(element: etree._Element, wanted: Property, values: Sequence[str]) -> None:
    if not wanted.container:
        element.text = values[0]
        return
    container = _append(element, f"{{{RDF}}}{wanted.container}")
    for value in values:
        entry = _append(container, _ENTRY)
        entry.text = value
        if wanted.container == "Alt":
            entry.set(_LANGUAGE, _DEFAULT_LANGUAGE)


def _append(
    parent: etree._Element, tag: str, namespaces: dict[str, str] | None = None
) -> etree._Element:
    """Adds a child on a line of its own."""
    tail = _make_room(parent)
    child = etree.SubElement(parent, tag, nsmap=namespaces)
    child.tail = tail
    return child


def _make_room(parent: etree._Element) -> str:
    """Indents the place of a new last child, and returns the white space that is to follow it."""
    indent = "\n" + " " * len(list(parent.iterancestors()))
    # `len(parent)` would count all children each time, which makes a long list slow to fill.
    last = next(parent.iterchildren(reversed=True), None)
    if last is None:
        parent.text = f"{indent} "
    else:
        last.tail = f"{indent} "
    return indent


def _detach(element: etree._Element) -> None:
    parent, previous = element.getparent(), element.getprevious()
    assert parent is not None
    if previous is None:
        parent.text = element.tail
    else:
        previous.tail = element.tail
    parent.remove(element)

"""Tags as XMP keywords (dc:subject), which photo managers read from a file beside the picture."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from xml.sax.saxutils import escape

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# What Windows forbids in a name.
_NOT_IN_NAMES = re.compile(r'[\0-\x1f<>:"|?*]')
LONGEST_NAME = 120


def xmp(tags: Sequence[str]) -> str:
    entries = "".join(f"     <rdf:li>{escape(_NOT_IN_XML.sub('', tag))}</rdf:li>\n" for tag in tags)
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">\n'
        ' <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">\n'
        '  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">\n'
        f"   <dc:subject>\n    <rdf:Bag>\n{entries}    </rdf:Bag>\n   </dc:subject>\n"
        "  </rdf:Description>\n </rdf:RDF>\n</x:xmpmeta>\n"
    )


def safe_path(wanted: str, extension: str, taken: set[str]) -> str:
    """A path that stays inside its folder, and whose stem no other has, even if case is ignored."""
    parts = [_NOT_IN_NAMES.sub("_", part).strip(". ") for part in re.split(r"[/\\]", wanted)]
    path = PurePosixPath(*[part[-LONGEST_NAME:] for part in parts if part] or ["picture"])
    has_ending = re.fullmatch(r"\.(jpe?g|png|gif|webp|avif|tiff?|bmp)", path.suffix, re.IGNORECASE)
    first, ending = (
        (str(path.with_suffix("")), path.suffix) if has_ending else (str(path), f".{extension}")
    )
    stem, number = first, 1
    while stem.casefold() in taken:
        number += 1
        stem = f"{first}-{number}"
    taken.add(stem.casefold())
    return stem + ending

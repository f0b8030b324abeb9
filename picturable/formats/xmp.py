"""Tags as XMP keywords (dc:subject), which photo managers read from a file beside the picture."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from xml.sax.saxutils import escape

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Windows forbids these characters in a file's name.
_NOT_IN_NAMES = re.compile(r'[\0-\x1f<>:"|?*]')
MAX_NAME_LENGTH = 120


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
    """Returns a relative path that cannot leave its folder, and adds the path's stem to `taken`.

    The stem differs from every stem already in `taken`, even if case is ignored.
    """
    parts = [_NOT_IN_NAMES.sub("_", part).strip(". ") for part in re.split(r"[/\\]", wanted)]
    path = PurePosixPath(*[part[-MAX_NAME_LENGTH:] for part in parts if part] or ["picture"])
    has_ending = re.fullmatch(r"\.(jpe?g|png|gif|webp|avif|tiff?|bmp)", path.suffix, re.IGNORECASE)
    if has_ending:
        base, ending = str(path.with_suffix("")), path.suffix
    else:
        base, ending = str(path), f".{extension}"
    stem, number = base, 1
    while stem.casefold() in taken:
        number += 1
        stem = f"{base}-{number}"
    taken.add(stem.casefold())
    return stem + ending

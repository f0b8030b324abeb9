"""Changing the keywords inside a picture, through ExifTool."""

import io
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

from picturable.errors import Refusal
from picturable.formats.photos.editing import KeywordEditor
from picturable.formats.photos.embedded import Embedded, read_embedded
from picturable.formats.photos.keywords import CATEGORIES, FURTHER_LISTS, LISTS
from picturable.formats.photos.mappings import IPTC_KEYWORDS
from picturable.formats.photos.marks import NAME_FIELDS, PERSON, RECORD
from picturable.formats.photos.xmp import Property
from picturable.images import decoding

EXIFTOOL_TIMEOUT_SECONDS = 120
CONFIG = Path(__file__).with_name("exiftool.config")
# This has the address of Content Credentials that are kept outside the file.
PROVENANCE = Property("dcterms", "provenance")

# ExifTool names a namespace by its prefix, but for these.
_GROUPS = {"MicrosoftPhoto": "microsoft", "Iptc4xmpExt": "iptcExt"}
# Every format keeps Content Credentials in a JUMBF box of this type.
_CONTENT_CREDENTIALS = re.compile(rb"jumb.{0,40}c2pa", re.DOTALL)


def has_exiftool() -> bool:
    return shutil.which("exiftool") is not None


def check_exiftool() -> None:
    if not has_exiftool():
        raise Refusal(
            "Embedding needs ExifTool, and there is no exiftool on the PATH. Install it "
            "(exiftool.org), or write sidecars.",
            field="write",
        )


def with_keywords(path: Path, content: bytes, picture: Embedded, edited: KeywordEditor) -> bytes:
    """Returns the picture's content, with the keywords and marks of the `edited` packet."""
    arguments = list(_xmp_changes(picture, edited))
    if not arguments:
        return content
    arguments += _other_removals(picture, edited)
    if picture.fault:
        raise Refusal(picture.fault)
    if (
        _CONTENT_CREDENTIALS.search(content)
        or picture.xmp.values(PROVENANCE)
        or path.with_suffix(".c2pa").is_file()
    ):
        raise Refusal("It has Content Credentials (C2PA), which any change would invalidate.")
    # ExifTool does not look at the pixels, and so would rewrite a file that is cut short.
    decoding.decode(content)
    new = _exiftool(arguments, content)
    written = read_embedded(io.BytesIO(new)).xmp
    if any({*written.values(one)} != {*edited.packet.values(one)} for one in (*LISTS, *RECORD)):
        raise Refusal("ExifTool would not leave it with the right keywords.")
    return new


def _xmp_changes(picture: Embedded, edited: KeywordEditor) -> Iterator[str]:
    for listed in (*LISTS, *FURTHER_LISTS, CATEGORIES, *RECORD, *NAME_FIELDS.values()):
        old, new = picture.xmp.values(listed), edited.packet.values(listed)
        option = f"-XMP-{_GROUPS.get(listed.prefix, listed.prefix)}:{listed.name}"
        if listed in (*LISTS, *FURTHER_LISTS, PERSON):
            yield from (f"{option}-={entry}" for entry in _without(old, new))
            yield from (f"{option}+={entry}" for entry in _without(new, old))
        elif old != new:
            yield from (f"{option}={entry}" for entry in new or [""])


def _other_removals(picture: Embedded, edited: KeywordEditor) -> Iterator[str]:
    """Lightroom and Windows repeat the XMP's keywords in IPTC and EXIF, Picturable's too.

    All such repeats go, because a part of them would later be taken for the owner's.
    """
    if of_iptc := edited.repeats_among(picture.mapper.iptc_texts(IPTC_KEYWORDS)):
        if all(entry.encode() in picture.blocks.iptc for entry in of_iptc):
            yield from ("-charset", "iptc=UTF8")
        yield from (f"-IPTC:Keywords-={entry}" for entry in of_iptc)
        if picture.blocks.iptc_digest and not picture.blocks.is_iptc_newer:
            yield "-Photoshop:IPTCDigest=new"
    of_windows = picture.mapper.windows_keywords()
    if repeats := edited.repeats_among(of_windows):
        yield f"-EXIF:XPKeywords={';'.join(_without(of_windows, repeats))}"


def _without(entries: Sequence[str], unwanted: Sequence[str]) -> list[str]:
    excluded = set(unwanted)
    return [entry for entry in entries if entry not in excluded]


def _exiftool(arguments: Sequence[str], content: bytes) -> bytes:
    """ExifTool works from pipe to pipe, so it never touches the original."""
    if not has_exiftool():
        raise Refusal("That needs ExifTool (exiftool.org), and there is no exiftool on the PATH.")
    # A command line has a limit on its length, and other users can read it.
    with NamedTemporaryFile("w", encoding="utf-8") as file:
        # Each line of the file is one argument, so a line break must not pass as it is.
        file.writelines(f"{' '.join(argument.splitlines())}\n" for argument in arguments)
        file.flush()
        command = ["exiftool", "-config", str(CONFIG), "-quiet", "-@", file.name, "-out", "-", "-"]
        try:
            result = subprocess.run(
                command, input=content, capture_output=True, timeout=EXIFTOOL_TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise Refusal(f"ExifTool took over {EXIFTOOL_TIMEOUT_SECONDS} seconds.") from None
    if result.returncode or not result.stdout:
        said = result.stderr.decode(errors="replace").strip().removesuffix(" - -")
        raise Refusal(f"ExifTool would not write it. {' '.join(said.split())}")
    return result.stdout

"""Folders of photographs, and ExifTool as an outside judge of their metadata."""

import json
import shutil
import subprocess

from tests.helpers import TEXT, picture, require

KEYWORD_FIELDS = ("XMP-dc:Subject", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList")
LIGHTROOM_LIST = """\
[Things]
\tTransport
\t\tLocomotives
\t\t\t{steam engine}
\t\tPorts
\t\t\t{harbour}
\tBridges
"""


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def jpeg(seed=0, **options):
    return picture(seed, file_format="JPEG", **options)


def story_folder(folder, **more):
    return write_files(folder, {"story.jpg": jpeg(), "story.txt": TEXT, **more})


def xmp(properties="", attributes=""):
    return f"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" {attributes}>{properties}</rdf:Description>
</rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def listed(name, *values, container="Bag"):
    entries = "".join(f"<rdf:li>{value}</rdf:li>" for value in values)
    return f"<dc:{name}><rdf:{container}>{entries}</rdf:{container}></dc:{name}>"


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def exiftool(*paths):
    """Returns each file's fields, with those of the keywords always as lists of text."""
    program = require(shutil.which("exiftool"), "exiftool")
    options = ["-json", "-G1", "-a", "-struct", "-u", "--System:all", "--Composite:all"]
    files = json.loads(subprocess.check_output([program, *options, *paths]))
    for fields in files:
        for name in (*KEYWORD_FIELDS, "IPTC:Keywords"):
            value = fields.get(name, [])
            fields[name] = list(map(str, value if isinstance(value, list) else [value]))
    return files

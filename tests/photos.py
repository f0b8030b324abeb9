"""Folders of photographs, and ExifTool as an outside judge of their metadata."""

import json
import random
import shutil
import subprocess

from PIL import Image
from PIL.ExifTags import Base

from picturable.formats.datasets.entries import Options
from picturable.formats.datasets.trees import Folder
from picturable.formats.photos.folders import photos_among
from picturable.formats.photos.marks import Mark, State
from picturable.formats.photos.records import read_photo
from picturable.formats.photos.writing import KeywordWriter
from picturable.text.keys import Key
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
# This is what release 50c49bb wrote for a picture with the first two keywords in its IPTC.
UNMARKED_SIDECAR = """\
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" rdf:about="">
   <dc:subject>
    <rdf:Bag>
     <rdf:li>Shot by/Kim</rdf:li>
     <rdf:li>mammal</rdf:li>
     <rdf:li>Mammals</rdf:li>
     <rdf:li>steam engine</rdf:li>
     <rdf:li>cafe\u0301</rdf:li>
    </rdf:Bag>
   </dc:subject>
  </rdf:Description>
  <rdf:Description xmlns:lr="http://ns.adobe.com/lightroom/1.0/" rdf:about="">
   <lr:hierarchicalSubject>
    <rdf:Bag>
     <rdf:li>Shot by/Kim</rdf:li>
     <rdf:li>mammal</rdf:li>
     <rdf:li>Mammals</rdf:li>
     <rdf:li>steam engine</rdf:li>
     <rdf:li>cafe\u0301</rdf:li>
    </rdf:Bag>
   </lr:hierarchicalSubject>
  </rdf:Description>
  <rdf:Description xmlns:digiKam="http://www.digikam.org/ns/1.0/" rdf:about="">
   <digiKam:TagsList>
    <rdf:Seq>
     <rdf:li>Shot by\N{DIVISION SLASH}Kim</rdf:li>
     <rdf:li>mammal</rdf:li>
     <rdf:li>Mammals</rdf:li>
     <rdf:li>steam engine</rdf:li>
     <rdf:li>cafe\u0301</rdf:li>
    </rdf:Seq>
   </digiKam:TagsList>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def jpeg(seed=0, **options):
    return picture(seed, file_format="JPEG", **options)


def raw_file(preview, description="", orientation=1):
    """A TIFF's directory, a thumbnail, the preview and a sensor's noise, as in most raw files."""
    exif = Image.Exif()
    exif.update({Base.Orientation: orientation, Base.ImageDescription: description})
    noise = random.Random(0).randbytes(5000)
    return exif.tobytes().removeprefix(b"Exif\0\0") + jpeg(size=(16, 12)) + preview + noise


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
    options = ["-json", "-G1", "-a", "-struct", "-u", "-m", "--System:all", "--Composite:all"]
    files = json.loads(subprocess.check_output([program, *options, *paths]))
    for fields in files:
        for name in (*KEYWORD_FIELDS, "IPTC:Keywords"):
            value = fields.get(name, [])
            fields[name] = list(map(str, value if isinstance(value, list) else [value]))
    return files


def run_exiftool(*commands):
    """Runs several of ExifTool's commands in one process, and returns what they print."""
    program = require(shutil.which("exiftool"), "exiftool")
    lines = (f"{line}\n" for command in commands for line in (*command, "-execute"))
    arguments = "".join(lines).removesuffix("-execute\n").encode()
    common = ["-common_args", "-quiet", "-ignoreMinorErrors", "-overwrite_original"]
    return subprocess.check_output([program, "-@", "-", *common], input=arguments)


def edit(path, *changes):
    """Changes a file's metadata as another program would."""
    run_exiftool([*changes, path])


def keywords_of(path):
    [fields] = exiftool(path)
    return [fields[name] for name in KEYWORD_FIELDS]


def photos_in(folder):
    return photos_among(Folder(folder), Folder(folder).names)


def marks(*keywords, state=State.UNCHECKED):
    return [Mark(tuple(keyword.split(">")), "auto", state) for keyword in keywords]


def write(folder, *keywords, embeds=False, state=State.UNCHECKED):
    """Gives every picture the keywords, in which ">" follows a broader term. Returns failures."""
    writer = KeywordWriter(folder, embeds=embeds)
    for photo in photos_in(folder):
        writer.write(photo, marks(*keywords, state=state), Key())
    return writer.failures


def undo(folder):
    writer = KeywordWriter(folder)
    writer.undo(photos_in(folder), [name for name in Folder(folder).names if name.endswith(".xmp")])
    return writer.failures


def read(folder):
    return read_photo(Folder(folder), photos_in(folder)[0], Options())

import shutil
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from common.commands import (
    PicturableCommand,
    add_encoding_option,
    add_format_option,
    add_language_option,
    add_pairs_option,
    text_from,
)
from picturable.errors import Refusal, Rejection
from picturable.files import open_file
from picturable.formats.datasets.entries import Options, Photo
from picturable.formats.datasets.records import Record, is_address
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES, Folder
from picturable.formats.knowledge.vocabularies import read_block_list
from picturable.formats.photos.folders import photo_at, read_photos
from picturable.formats.photos.records import read_photo
from picturable.formats.photos.writing import KeywordWriter
from picturable.images import decoding
from picturable.systems.documents import document_of
from picturable.tagger import Tagged
from tagging.predict import tags as predict
from tagging.predict.folders import Request, TaggedPhoto, tag_photo, tag_photos


class Command(PicturableCommand):
    help = "Tag a picture, a web page or a folder of pictures, and write the tags as keywords."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "image", metavar="SOURCE", help="a picture's file, a page's address, or a folder"
        )
        parser.add_argument("--text", metavar="FILE", help="plain text, or - for standard input")
        parser.add_argument("--title", default="")
        parser.add_argument("--image-offset", type=int, help="where the picture stands in the text")
        parser.add_argument("--system", help=f"default: {predict.DEFAULT_SYSTEMS}")
        parser.add_argument("--dataset", help="take the system as it was trained on this one")
        add_pairs_option(parser, "--set", "NAME=VALUE", "such as k=5 or threshold=0.3")
        parser.add_argument("--vocabulary", metavar="FILE", help="or the number of an added one")
        parser.add_argument(
            "--strict", action="store_true", help="give only the vocabulary's terms"
        )
        parser.add_argument("--block", type=Path, metavar="FILE", help="tags to drop, one a line")
        target = parser.add_mutually_exclusive_group()
        target.add_argument("--write", action="store_true", help="add the tags to XMP sidecars")
        target.add_argument("--embed", action="store_true", help="add the tags to the pictures")
        parser.add_argument("--dry-run", action="store_true", help="only say what would be written")
        add_language_option(parser, "of the text (default: detected)")
        add_encoding_option(parser)
        add_format_option(parser, "text", "json")

    def handle(self, *args: Any, image: str, **options: Any) -> None:
        blocked = read_block_list(options["block"], options["encoding"]) if options["block"] else []
        request = Request(
            options["system"],
            options["dataset"],
            tuple(options["set"]),
            options["vocabulary"],
            options["strict"],
            frozenset(blocked),
            options["language"],
            options["encoding"],
        )
        if options["embed"] and not shutil.which("exiftool"):
            raise Refusal(
                "--embed needs ExifTool, and there is no exiftool on the PATH. Install it "
                "(exiftool.org), or use --write for sidecars."
            )
        writer = None
        if options["write"] or options["embed"]:
            writer = KeywordWriter(embeds=options["embed"], is_dry_run=options["dry_run"])
        if is_address(image):
            if options["text"] or writer:
                raise Refusal(
                    "--text, --write and --embed are for files, not for a page's address."
                )
            document, _ = predict.of_page(image, request.language)
            self._show(request.predictor().tag(document).tagged, options["format"])
        elif Path(image).is_dir():
            if options["text"] or options["title"] or options["image_offset"] is not None:
                raise Refusal("--text, --title and --image-offset are for one picture.")
            self._tag_folder(Path(image), request, writer, options["format"])
        else:
            self._tag_file(Path(image), request, writer, options)
        if writer:
            self.stderr.write(writer.summary(), str)
            if writer.failures:
                raise Refusal("\n".join(writer.failures))

    def _tag_file(
        self, path: Path, request: Request, writer: KeywordWriter | None, options: dict[str, Any]
    ) -> None:
        with open_file(path) as file:
            picture = decoding.decode(file.read(MAX_PICTURE_BYTES))
        photo, title, offset = photo_at(path), options["title"], options["image_offset"]
        own = photo._replace(article="") if options["text"] else photo
        # A pipe cannot be read a second time, for its metadata.
        record, keywords = Record(photo.id, photo.picture, ""), list[str]()
        if path.is_file():
            record, keywords, _, _ = read_photo(
                Folder(path), own, Options(encoding=request.encoding)
            )
        if options["text"]:
            text = text_from(options["text"], request.encoding)
        else:
            text, title = record.text, title or record.title
            offset = record.image_offset if offset is None else offset
        document = document_of(picture, text, title, offset, request.language)
        result = tag_photo(photo, document, keywords, request.predictor())
        self._show(result.tagged, options["format"])
        if writer:
            writer.write(path.parent, photo, result.keywords)

    def _show(self, tagged: Tagged, output_format: str) -> None:
        if tagged.note:
            self.stderr.write(tagged.note, str)
        if output_format == "json":
            self.write_json(tagged.to_json())
            return
        width = max((len(tag.text) for tag in tagged.tags), default=0)
        for tag in tagged.tags:
            confidence = "" if tag.confidence is None else f"{tag.confidence:.0%}"
            self.stdout.write(
                f"{tag.text:<{width}}  {confidence:>4}  {', '.join(tag.reasons)}".rstrip()
            )

    def _tag_folder(
        self, folder: Path, request: Request, writer: KeywordWriter | None, output_format: str
    ) -> None:
        results = list(_results(folder, request, writer))
        done = [result for result in results if isinstance(result, TaggedPhoto)]
        if output_format == "json":
            self.write_json(
                [{"file": one.photo.where, "tags": one.tagged.to_json()["tags"]} for one in done]
            )
        else:
            for photo, tagged, _ in done:
                self.stdout.write(f"{photo.where}: {', '.join(tag.text for tag in tagged.tags)}")
        for note in dict.fromkeys(result.tagged.note for result in done if result.tagged.note):
            self.stderr.write(note, str)
        for result in results:
            if isinstance(result, Rejection):
                self.stderr.write(f"Passed over {result.where}: {result.reason}", str)
        if not done:
            raise Refusal(f"{folder} has no picture that could be tagged.")
        self.stderr.write(f"{len(done):,} tagged, {len(results) - len(done):,} passed over.", str)


def _results(
    folder: Path, request: Request, writer: KeywordWriter | None
) -> Iterator[TaggedPhoto | Rejection]:
    tree = Folder(folder)
    entries = list(read_photos(tree, tree.names, Options()))
    photos = [entry for entry in entries if isinstance(entry, Photo)]
    for result in tqdm(
        tag_photos(folder, photos, request), "Tagging", len(photos), unit=" pictures"
    ):
        if writer and isinstance(result, TaggedPhoto):
            writer.write(folder, result.photo, result.keywords)
        yield result
    yield from (entry for entry in entries if isinstance(entry, Rejection))

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from common.commands import (
    PicturableCommand,
    add_encoding_option,
    add_format_option,
    add_language_option,
    add_pairs_option,
    text_from,
)
from corpus.models import Dataset
from picturable.errors import Refusal
from picturable.files import open_file
from picturable.formats.datasets.records import is_address
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES
from picturable.images import decoding
from picturable.systems.base import Document
from picturable.systems.documents import document_of
from tagging.predict import tags as predict


class Command(PicturableCommand):
    help = "Tag one picture from its text, or from a web page."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("image", metavar="IMAGE", help="a picture's file, or a page's address")
        parser.add_argument("--text", metavar="FILE", help="plain text, or - for standard input")
        parser.add_argument("--title", default="")
        parser.add_argument("--image-offset", type=int, help="where the picture stands in the text")
        parser.add_argument("--system", help=f"default: {predict.DEFAULT_SYSTEMS}")
        parser.add_argument("--dataset", help="take the system as it was trained on this one")
        add_pairs_option(parser, "--set", "NAME=VALUE", "such as k=5 or threshold=0.3")
        add_language_option(parser, "of the text (default: detected)")
        add_encoding_option(parser)
        add_format_option(parser, "text", "json")

    def handle(self, *args: Any, image: str, **options: Any) -> None:
        dataset = Dataset.named(options["dataset"]) if options["dataset"] else None
        document = self._document(image, options)
        tagged = predict.tag(document, options["system"], dataset, dict(options["set"])).tagged
        if tagged.note:
            self.stderr.write(tagged.note, str)
        if options["format"] == "json":
            self.write_json(tagged.to_json())
            return
        width = max((len(tag.text) for tag in tagged.tags), default=0)
        for tag in tagged.tags:
            confidence = "" if tag.confidence is None else f"{tag.confidence:.0%}"
            self.stdout.write(
                f"{tag.text:<{width}}  {confidence:>4}  {', '.join(tag.reasons)}".rstrip()
            )

    def _document(self, image: str, options: dict[str, Any]) -> Document:
        if is_address(image) and options["text"]:
            raise Refusal("Give a picture's file with --text FILE, or a page's address alone.")
        if is_address(image):
            return predict.of_page(image, options["language"])[0]
        with open_file(Path(image)) as file:
            picture = decoding.decode(file.read(MAX_PICTURE_BYTES))
        text = text_from(options["text"], options["encoding"]) if options["text"] else ""
        return document_of(
            picture, text, options["title"], options["image_offset"], options["language"]
        )

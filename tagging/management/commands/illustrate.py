from argparse import ArgumentParser
from typing import Any

from common import storage
from common.commands import (
    PicturableCommand,
    add_encoding_option,
    add_format_option,
    positive,
    text_from,
)
from corpus.models import Dataset
from tagging.predict.pictures import Match, illustrate


class Command(PicturableCommand):
    help = "Find a dataset's best pictures for a text."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="plain text, or - for standard input")
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--system", help="default: illustrate-vectorspace")
        parser.add_argument("--top", type=positive, default=5, help="default: %(default)s pictures")
        add_encoding_option(parser)
        add_format_option(parser, "text", "json")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        dataset = Dataset.named(options["dataset"])
        text = text_from(file, options["encoding"])
        matches = illustrate(dataset, text, options["system"], options["top"])
        pictures = [_match_as_json(match) for match in matches]
        if options["format"] == "json":
            self.write_json(pictures)
            return
        for place, picture in enumerate(pictures, start=1):
            self.stdout.write(f"{place}. {picture.pop('id')} ({picture.pop('score'):.3f})")
            for name, value in picture.items():
                self.stdout.write(f"   {name}: {value or 'not given'}")
        if not pictures:
            self.stdout.write("No picture has anything in common with this text.")


def _match_as_json(match: Match) -> dict[str, Any]:
    item = match.item
    return {
        "id": item.external_id,
        "score": match.score,
        "image": storage.address_of(item.picture.file_name("original")),
        **{
            name: getattr(item, name)
            for name in ("title", "caption", "credit", "license", "source_url")
        },
    }

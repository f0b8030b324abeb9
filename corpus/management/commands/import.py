from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from accounts import contact
from common.commands import add_pairs_option, positive
from corpus.ingest.jobs import import_path
from corpus.management.base import IngestCommand
from picturable.formats.datasets.entries import Options
from picturable.formats.datasets.markup import MARKUPS


class Command(IngestCommand):
    help = "Import pictures with their texts, and analyse the texts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source", type=Path, help="a listing or a WARC, or a folder, zip or tar of any layout"
        )
        add_pairs_option(parser, "--map", "FIELD=YOURS", "your name for a field, as in text=body")
        parser.add_argument(
            "--markup",
            choices=MARKUPS,
            default="",
            help="what texts, titles and captions are written in (default: text or HTML)",
        )
        parser.add_argument(
            "--photos", action="store_true", help="a plain folder: ignore any listings in it"
        )
        parser.add_argument(
            "--heading-row",
            type=positive,
            default=0,
            metavar="N",
            help="the row of a sheet that names its columns",
        )
        parser.add_argument(
            "--allow-repeats",
            action="store_true",
            help="add items that the dataset has under other ids",
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, source: Path, dataset: str, **options: Any) -> None:
        contact.remember(options["contact"])
        names = (
            "encoding",
            "filter",
            "language",
            "markup",
            "all_pictures",
            "heading_row",
            "allow_repeats",
        )
        reading = {name: options[name] for name in names}
        import_options = Options(dict(options["map"]), **reading, is_plain_folder=options["photos"])
        self.complete(import_path(source, dataset, import_options), options["format"])

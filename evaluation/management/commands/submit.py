from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from common.commands import PicturableCommand, add_encoding_option, add_format_option
from corpus.models import Dataset
from evaluation.submissions import uploads
from picturable.files import open_file
from tagging.models import Task


class Command(PicturableCommand):
    help = "Put an outside system's answers on the leaderboard."
    field_aliases = {"system": "name"}

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="JSON Lines, CSV or SemEval")
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--name", required=True, metavar="SYSTEM")
        parser.add_argument("--replace", action="store_true", help="your row of that name")
        parser.add_argument("--task", choices=Task.values, help="default: as the file's fields say")
        parser.add_argument(
            "--sees", choices=uploads.SEES, help="what an illustrator was shown of the pool"
        )
        add_encoding_option(parser)
        add_format_option(parser, "text", "json")

    def handle(self, *args: Any, file: Path, dataset: str, name: str, **options: Any) -> None:
        upload_options = {
            option: options[option] for option in ("task", "sees", "encoding", "replace")
        }
        with open_file(file) as source:
            submission = uploads.submit(
                Dataset.named(dataset), name, source, file.name, **upload_options
            )
        report = uploads.report(submission)
        if options["format"] == "json":
            self.write_json(report)
            return
        for warning in report["warnings"]:
            self.stdout.write(f"{warning['where']}: {warning['reason']}")
        self.stdout.write(f"{name} has answers for {report['items']:,} items.")

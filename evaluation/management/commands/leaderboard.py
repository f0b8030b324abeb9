from argparse import ArgumentParser
from typing import Any

from common.commands import PicturableCommand, add_format_option
from corpus.models import Dataset
from evaluation.leaderboard import board as leaderboard
from evaluation.leaderboard.formats import WRITERS
from evaluation.management.options import add_rows_option, add_scope_options
from evaluation.scores.scopes import Choices
from tagging.models import Task


class Command(PicturableCommand):
    help = "Score runs and uploads against a gold."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dataset", required=True)
        parser.add_argument(
            "--sort", metavar="MEASURE", help="to sort and to test by, such as f1@5 or oot_r"
        )
        parser.add_argument("--task", choices=Task.values, help="default: both")
        add_rows_option(parser)
        add_scope_options(parser)
        add_format_option(parser, *WRITERS)

    def handle(self, *args: Any, dataset: str, **options: Any) -> None:
        boards = leaderboard.build_all(Dataset.named(dataset), Choices.among(options))
        self.stdout.write(WRITERS[options["format"]](boards), ending="")

from argparse import ArgumentParser
from typing import Any

from common.commands import PicturableCommand, add_format_option, add_key_option
from corpus.models import Dataset
from evaluation.leaderboard import board as leaderboard
from evaluation.leaderboard.formats import WRITERS
from picturable.measures.top_k import Averaging
from tagging.models import Task


class Command(PicturableCommand):
    help = "Score each system's newest run against a gold."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--gold", help="NAME or NAME@VERSION (default: the newest)")
        parser.add_argument(
            "--split", help="test, dev, train or all (default: test if there is one, else all)"
        )
        parser.add_argument(
            "--sort", metavar="MEASURE", help="to sort and to test by, such as f1@10 or oot_r"
        )
        parser.add_argument("--task", choices=Task.values, help="default: both")
        parser.add_argument(
            "--averaging", choices=list(map(str, Averaging)), help="of top K (default: pooled)"
        )
        add_key_option(parser)
        add_format_option(parser, *WRITERS)

    def handle(self, *args: Any, dataset: str, **options: Any) -> None:
        names = ("task", "gold", "split", "averaging", "sort", "key")
        wanted = {name: options[name] for name in names}
        boards = leaderboard.build_all(Dataset.named(dataset), **wanted)
        self.stdout.write(WRITERS[options["format"]](boards), ending="")

from argparse import ArgumentParser
from typing import Any

from common.commands import PicturableCommand, add_format_option
from corpus.datasets.reanalysis import finish_reanalysis
from corpus.golds.versions import require_gold
from corpus.models import Dataset
from evaluation.leaderboard import board as leaderboard
from evaluation.leaderboard.formats import WRITERS
from evaluation.scores.scopes import ALL_ITEMS, Choices, find_scope
from jobs.foreground import Foreground
from tagging.runs.jobs import start_run
from tagging.runs.plan import plan_experiment


class Command(PicturableCommand):
    help = "Repeat the main experiment of Leong et al. on a frozen campaign."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dataset", required=True)
        parser.add_argument(
            "--gold", help="NAME or NAME@VERSION (default: the dataset's default gold)"
        )
        add_format_option(parser, *WRITERS)

    def handle(self, *args: Any, dataset: str, **options: Any) -> None:
        finish_reanalysis(Dataset.named(dataset))
        gold = require_gold(Dataset.named(dataset), options["gold"])
        runs = plan_experiment(gold)
        with Foreground() as foreground:
            for run in runs:
                foreground.complete(start_run(run, foreground=True))
        scope = find_scope(gold.dataset, Choices(gold=str(gold), split=ALL_ITEMS))
        board = leaderboard.build(scope, only=[run.label for run in runs])
        self.stdout.write(WRITERS[options["format"]]([board]), ending="")

from argparse import ArgumentParser
from typing import Any

from common.commands import PicturableCommand, add_pairs_option
from corpus.models import Dataset
from jobs.foreground import complete
from tagging.runs.jobs import start_run
from tagging.runs.plan import plan_application
from tagging.runs.trained_models import find_model


class Command(PicturableCommand):
    help = "Tag a dataset with a system as it was trained on another."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("system", help="a system, or the name or number of a run")
        parser.add_argument(
            "--trained-on", required=True, metavar="DATASET", help="where it was run"
        )
        parser.add_argument("--dataset", required=True, help="the one to tag; it needs no gold")
        parser.add_argument("--name", default="", help="for a row beside the dataset's own run")
        parser.add_argument("--replace", action="store_true", help="your row of that name")
        add_pairs_option(parser, "--set", "NAME=VALUE", "such as k=10 or threshold=0.3")

    def handle(self, *args: Any, system: str, **options: Any) -> None:
        model = find_model(system, Dataset.named(options["trained_on"]))
        run = plan_application(
            model, Dataset.named(options["dataset"]), dict(options["set"]), options["name"]
        )
        complete(start_run(run, replace=options["replace"], foreground=True))
        run.refresh_from_db()
        self.stdout.write(f"{run.label} tagged {run.outputs.count() - run.textless_count:,} items.")
        if run.gaps_note:
            self.stderr.write(f"WARNING: {run.gaps_note}")

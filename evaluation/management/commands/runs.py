from argparse import ArgumentParser
from typing import Any

from common.commands import PicturableCommand, add_format_option
from corpus.models import Dataset
from evaluation import editing
from picturable.errors import NotFound
from picturable.formats.text_tables import text_table
from tagging.models import Run
from tagging.runs.rows import find_run, labelled, newest_of_rows, numbered, only_run
from tagging.runs.trained_models import set_chosen


class Command(PicturableCommand):
    help = "List runs, rename or remove a row, or choose the default tagger."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        listing = actions.add_parser("list", help="newest first")
        add_format_option(listing, "table", "json")
        rename = actions.add_parser("rename", help="a whole row")
        remove = actions.add_parser("remove", help="a whole row")
        choose = actions.add_parser("choose", help="the model that tags where no system is named")
        choose.add_argument(
            "--undo", action="store_true", help="leave tagging to the untrained default again"
        )
        for action in (rename, remove, choose):
            action.add_argument("run", metavar="RUN", help="a row's name, or a run's number")
        rename.add_argument("name", metavar="NAME")
        for action in (listing, rename, remove, choose):
            action.add_argument("--dataset", required=True)

    def handle(self, *args: Any, action: str, dataset: str, **options: Any) -> None:
        if action == "list":
            self._list(Dataset.named(dataset), options["format"])
            return
        run = (find_run if action == "choose" else _row_named)(
            Dataset.named(dataset), options["run"]
        )
        if action == "rename":
            editing.rename(run, options["name"])
            self.stdout.write(f"The row is now called {run.label}.")
        elif action == "remove":
            self.stdout.write(editing.remove(run))
        else:
            self.stdout.write(set_chosen(run, is_chosen=not options["undo"]))

    def _list(self, dataset: Dataset, output_format: str) -> None:
        runs = [
            run.as_data()
            for run in dataset.runs.select_related("job", "gold", "test_gold", "model", "owner")
        ]
        if output_format == "json":
            self.write_json(runs)
            return
        columns = ["name", "run", "system", "owner", "gold", "state", "chosen"]
        self.stdout.write(
            text_table([columns, *([str(run[c] or "-") for c in columns] for run in runs)])
        )


def _row_named(dataset: Dataset, reference: str) -> Run:
    """Unfinished runs count too, and no gold or system stands in for the name."""
    named = newest_of_rows(labelled(dataset, reference))
    if fitting := named or numbered(dataset.runs.filter(), reference):
        return only_run(fitting)
    raise NotFound(f"{dataset} has no run “{reference}”. See: picturable runs list")

from argparse import ArgumentParser
from typing import Any

from common.commands import PicturableCommand, add_format_option
from corpus.models import Dataset
from evaluation import editing
from picturable.errors import NotFound
from picturable.formats.text_tables import text_table
from tagging.models import Run
from tagging.runs.labels import labelled
from tagging.runs.trained_models import set_chosen


class Command(PicturableCommand):
    help = "List, rename or remove runs and uploads, or choose the run that tags on request."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        listing = actions.add_parser("list", help="newest first")
        add_format_option(listing, "table", "json")
        rename = actions.add_parser("rename", help="with all of its seeds")
        remove = actions.add_parser("remove", help="with all of its seeds")
        choose = actions.add_parser("choose", help="for tag, apply and Try it")
        choose.add_argument(
            "--undo", action="store_true", help="leave tagging to the untrained default again"
        )
        for action in (rename, remove, choose):
            action.add_argument(
                "run", metavar="RUN", help="a name, for its newest run, or a number"
            )
        rename.add_argument("name", metavar="NAME")
        for action in (listing, rename, remove, choose):
            action.add_argument("--dataset", required=True)

    def handle(self, *args: Any, action: str, dataset: str, **options: Any) -> None:
        if action == "list":
            self._list(Dataset.named(dataset), options["format"])
            return
        run = _found(Dataset.named(dataset), options["run"])
        if action == "rename":
            editing.rename(run, options["name"])
            self.stdout.write(f"Run {run.pk} is now called {run.label}.")
        elif action == "remove":
            editing.remove(run)
            self.stdout.write(f"Removed {run.label}.")
        else:
            self.stdout.write(set_chosen(run, is_chosen=not options["undo"]))

    def _list(self, dataset: Dataset, output_format: str) -> None:
        runs = [run.as_data() for run in dataset.runs.select_related("job", "gold", "test_gold")]
        if output_format == "json":
            self.write_json(runs)
            return
        columns = ["name", "run", "system", "state", "chosen"]
        self.stdout.write(text_table([columns, *([str(run[c]) for c in columns] for run in runs)]))


def _found(dataset: Dataset, reference: str) -> Run:
    if named := labelled(dataset, reference).first():
        return named.seeds[0]
    is_number = reference.isdecimal() and len(reference) < 18
    if is_number and (run := dataset.runs.filter(pk=int(reference)).first()):
        return run
    raise NotFound(f"{dataset} has no run “{reference}”. See: picturable runs list")

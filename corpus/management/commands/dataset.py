from argparse import ArgumentParser
from typing import Any

from common.commands import PicturableCommand, add_format_option
from corpus.datasets import exclusions, splits, surveys
from corpus.datasets.reanalysis import finish_reanalysis
from corpus.datasets.surveys import start_survey
from corpus.ingest.undo import undo_import
from corpus.models import Dataset
from jobs.foreground import complete
from picturable.errors import NotFound
from picturable.formats.text_tables import text_table


class Command(PicturableCommand):
    help = "Count a dataset, split it, exclude items, or undo its last import."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        statistics = actions.add_parser("statistics", help="sizes, lengths and vocabulary")
        split = actions.add_parser("split", help="replace the splits with seeded random ones")
        exclude = actions.add_parser("exclude", help="leave items out of everything")
        restore = actions.add_parser("restore", help="bring excluded items back")
        undo = actions.add_parser("undo-import", help="delete what the last import or crawl added")
        for action in (statistics, split, exclude, restore, undo):
            action.add_argument("name")
        add_format_option(statistics, "table", "json")
        split.add_argument(
            "--shares", nargs=3, type=float, default=[80, 10, 10], metavar=("TRAIN", "DEV", "TEST")
        )
        split.add_argument("--seed", type=int, default=0)
        for action in (exclude, restore):
            action.add_argument("ids", nargs="+", metavar="ID")

    def handle(self, *args: Any, action: str, name: str, **options: Any) -> None:
        dataset = Dataset.named(name)
        finish_reanalysis(dataset)
        if action in ("exclude", "restore"):
            items = dataset.all_items.filter(external_id__in=options["ids"])
            if unknown := {*options["ids"]} - {*items.values_list("external_id", flat=True)}:
                raise NotFound(f"{dataset} has no item “{min(unknown)}”. Nothing was changed.")
            changed = exclusions.set_excluded(dataset, items, excluded=action == "exclude")
            self.stdout.write(f"{changed:,} changed.")
            if action == "restore" and (count := splits.count_without_split(dataset)):
                self.stderr.write(f"WARNING: Items without a split: {count:,}. Split again.")
        elif action == "undo-import":
            self._undo_import(dataset)
        if surveys.current(dataset) is None:
            complete(start_survey(dataset, foreground=True))
        if action == "split":
            sizes = splits.make_splits(dataset, options["shares"], options["seed"])
            self.stdout.write(", ".join(f"{size:,} {split}" for split, size in sizes.items()))
        elif action == "statistics":
            self._write_statistics(dataset, options["format"])

    def _undo_import(self, dataset: Dataset) -> None:
        batch = dataset.imports.filter(added__gt=0).order_by("pk").last()
        if batch is None:
            raise NotFound(f"No import has added anything to {dataset}.")
        count = undo_import(batch)
        dataset.refresh_from_db()
        self.stdout.write(f"Undid the import of {batch.source_name}: {count:,} deleted.")

    def _write_statistics(self, dataset: Dataset, output_format: str) -> None:
        figures = (surveys.current(dataset) or {}) | {
            "near_duplicates": surveys.near_duplicate_counts(dataset)
        }
        if output_format == "json":
            self.write_json(figures)
            return
        counts = {name: figures[name] for name in ("items", "captions", "words", "vocabulary")}
        counts |= {f"split {split}": size for split, size in figures["splits"].items()}
        counts["near-duplicates"] = figures["near_duplicates"]["items"]
        rows = [[name, f"{count:,}"] for name, count in counts.items()]
        rows += [[f"mean {name}", f"{mean:.1f}"] for name, mean in figures["means"].items() if mean]
        self.stdout.write(text_table(rows))

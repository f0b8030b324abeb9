from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from common.commands import PicturableCommand, add_format_option
from corpus.datasets import exclusions, splits, surveys
from corpus.datasets.languages import set_language
from corpus.datasets.reanalysis import finish_reanalysis
from corpus.datasets.surveys import start_survey
from corpus.golds import defaults
from corpus.golds.judgments import find_judgment_sets
from corpus.golds.removal import remove_versions
from corpus.golds.versions import require_gold
from corpus.ingest.undo import undo_import
from corpus.models import Dataset, Gold, JudgmentSet, Version
from jobs.foreground import complete
from picturable import names
from picturable.errors import NotFound
from picturable.formats.text_tables import text_table
from picturable.text.languages import language_code, name_of


class Command(PicturableCommand):
    help = "Count a dataset, split it, exclude items, undo an import, or choose its golds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        statistics = actions.add_parser("statistics", help="sizes, lengths and vocabulary")
        split = actions.add_parser("split", help="replace the splits with seeded random ones")
        exclude = actions.add_parser("exclude", help="leave items out of everything")
        restore = actions.add_parser("restore", help="bring excluded items back")
        language = actions.add_parser("set-language", help="correct the language of items")
        actions.add_parser("undo-import", help="delete what the last import or crawl added")
        golds = actions.add_parser("golds", help="list the golds and the sets of judgments")
        default = actions.add_parser("default-gold", help="choose the gold to use if none is named")
        choose = actions.add_parser("choose-judgments", help="choose those of judged precision")
        removals = [
            actions.add_parser("remove-gold", help="delete a gold"),
            actions.add_parser("remove-judgments", help="delete a set of judgments"),
        ]
        for action in actions.choices.values():
            action.add_argument("name")
        for action in (statistics, golds):
            add_format_option(action, "table", "json")
        default.add_argument("gold", help="NAME@VERSION, or NAME for its newest version")
        choose.add_argument("sets", nargs="+", metavar="SET", help="all that count, or none")
        for action in removals:
            action.add_argument("which", help="NAME@VERSION, or NAME for all its versions")
        split.add_argument(
            "--shares", nargs=3, type=float, default=[80, 10, 10], metavar=("TRAIN", "DEV", "TEST")
        )
        split.add_argument("--seed", type=int, default=0)
        language.add_argument("language", help="a code or a name, such as de or German")
        for action in (exclude, restore, language):
            action.add_argument("ids", nargs="+", metavar="ID")

    def handle(self, *args: Any, action: str, name: str, **options: Any) -> None:
        dataset = Dataset.named(name)
        finish_reanalysis(dataset)
        if action == "golds":
            self._write_golds(dataset, options["format"])
        elif action == "default-gold":
            defaults.set_default_gold(gold := require_gold(dataset, options["gold"]))
            self.stdout.write(f"{gold} is the default gold of {dataset}.")
        elif action == "choose-judgments":
            defaults.choose_only(dataset, find_judgment_sets(dataset, ",".join(options["sets"])))
            chosen = ", ".join(map(str, find_judgment_sets(dataset, None)))
            self.stdout.write(f"Judged precision counts {chosen or 'no judgments'}.")
        elif action == "remove-gold":
            self._remove(dataset, "gold", list(dataset.golds.all()), options["which"])
        elif action == "remove-judgments":
            sets = list(dataset.judgment_sets.all())
            self._remove(dataset, "set of judgments", sets, options["which"])
        else:
            self._act_on_items(dataset, action, options)

    def _write_golds(self, dataset: Dataset, output_format: str) -> None:
        golds = [_facts(gold, gold == dataset.default_gold) for gold in dataset.golds.all()]
        sets = [_facts(judged, judged.is_chosen) for judged in dataset.judgment_sets.reverse()]
        if output_format == "json":
            self.write_json({"golds": golds, "judgments": sets})
            return
        rows = [["", "kind", "items", "use"]]
        for kind, versions, in_use in (("gold", golds, "default"), ("judgments", sets, "chosen")):
            for facts in versions:
                use = "withdrawn" if facts["withdrawn"] else in_use if facts["default"] else ""
                rows.append([facts["name"], kind, f"{facts['items']:,}", use])
        self.stdout.write(text_table(rows) if golds or sets else f"{dataset} has no gold yet.")

    def _remove(
        self, dataset: Dataset, kind: str, stored: Sequence[Version], reference: str
    ) -> None:
        versions = [version for version in stored if reference in (version.name, str(version))]
        if not versions:
            raise names.not_found(f"{kind} of {dataset}", reference, map(str, stored))
        remove_versions(dataset, versions)
        self.stdout.write(f"Removed {', '.join(map(str, versions))}.")

    def _act_on_items(self, dataset: Dataset, action: str, options: dict[str, Any]) -> None:
        items = dataset.all_items.filter(external_id__in=options.get("ids", ()))
        if unknown := {*options.get("ids", ())} - {*items.values_list("external_id", flat=True)}:
            raise NotFound(f"{dataset} has no item “{min(unknown)}”. Nothing was changed.")
        if action == "set-language":
            code = language_code(options["language"])
            if job := set_language(dataset, items, code, foreground=True):
                complete(job)
                dataset.refresh_from_db()
            self.stdout.write(f"They are now read as {name_of(code)}. Runs keep their tags.")
        elif action in ("exclude", "restore"):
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


def _facts(version: Gold | JudgmentSet, is_default: bool) -> dict[str, Any]:
    return {
        "name": str(version),
        "items": version.size,
        "default": is_default,
        "withdrawn": version.holds_withdrawn,
    }

from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from annotation.study import consent, questionnaires
from annotation.tag_files import exports
from common.commands import PicturableCommand, add_format_option
from corpus.datasets.exports import exported_items, exported_zip
from corpus.golds import versions as golds
from corpus.models import Dataset
from evaluation.management.options import add_rows_option, add_scope_options
from evaluation.releases.exporting import ReleaseExport
from evaluation.scores.item_scores import item_csv, item_rows
from evaluation.scores.scopes import Choices
from evaluation.scores.scopes.fitting import require_scope
from picturable import names
from picturable.files import PRIVATE, atomic_write, write_folder
from picturable.formats.csv_files import csv_lines
from picturable.formats.jsonl import json_lines
from picturable.formats.tag_files.writers import WRITERS
from tagging.corrections import results as corrections
from tagging.models import Run
from tagging.runs.exports import export_model, exported_csv, exported_outputs, exported_sidecars
from tagging.runs.rows import find_run
from tagging.runs.trained_models import find_model

STUDY_FILES = {
    "consents": ("a campaign's record of consent, as CSV", consent.consent_rows),
    "questionnaires": ("the answers to a campaign's questions, as CSV", questionnaires.answer_rows),
}


class Command(PicturableCommand):
    help = (
        "Write a release, or items, annotations, a gold, a run, scores, a model or corrected tags."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        kinds = parser.add_subparsers(dest="kind", required=True)
        release = kinds.add_parser("release", help="items, gold and runs, with a dataset card")
        release.add_argument("folder", type=Path, help="a new or an empty one")
        add_scope_options(release)
        add_rows_option(release)
        release.add_argument(
            "--addresses", action="store_true", help="write the pictures' addresses in their place"
        )
        items = kinds.add_parser("items", help="the import fields, plus width and height")
        items.add_argument("--zip", type=Path, metavar="FILE", help="write a zip with the pictures")
        annotations = kinds.add_parser("annotations", help="people's tags that are not rejected")
        annotations.add_argument("--campaign", help="default: all of the dataset's")
        gold = kinds.add_parser("gold", help="a gold's tags, with voters numbered")
        gold.add_argument("--gold", help="NAME or NAME@VERSION (default: the dataset's default)")
        run = kinds.add_parser("run", help="the tags of a leaderboard's row")
        run.add_argument("--gold", help="whose leaderboard has the row (default: the dataset's)")
        scores = kinds.add_parser("scores", help="a run's scores on each item")
        add_scope_options(scores)
        for kind in (run, scores):
            kind.add_argument("system", help="a row's name, or a run's number")
            add_format_option(kind, "jsonl", "csv")
        tags = kinds.add_parser("tags", help="the suggested tags, as people have corrected them")
        for kind in (run, tags):
            kind.add_argument("--xmp", type=Path, metavar="FILE", help="write a zip with sidecars")
        model = kinds.add_parser("model", help="a trained ranker, for picturable.tag in Python")
        model.add_argument("system")
        model.add_argument("folder", type=Path, help="a new one")
        for name, (description, _) in STUDY_FILES.items():
            kinds.add_parser(name, help=description).add_argument("--campaign", required=True)
        for kind in kinds.choices.values():
            kind.add_argument("--dataset", required=True)
        for kind in (annotations, gold):
            add_format_option(kind, *WRITERS)

    def handle(self, *args: Any, kind: str, dataset: str, **options: Any) -> None:
        source = Dataset.named(dataset)
        if kind == "release":
            choices = Choices.among(options)
            release = ReleaseExport(source, choices, with_pictures=not options["addresses"])
            write_folder(options["folder"], release.files())
            self.stdout.write(release.summary())
        elif kind == "model":
            export_model(find_model(options["system"], source), options["folder"])
        elif path := options.get("zip"):
            with atomic_write(path, PRIVATE) as file:
                file.writelines(exported_zip(source))
        elif path := options.get("xmp"):
            with atomic_write(path, PRIVATE) as file:
                file.writelines(_sidecars(source, options))
        else:
            for line in _lines(kind, source, options):
                self.stdout.write(line, ending="")


def _run_of(dataset: Dataset, options: dict[str, Any]) -> Run:
    return find_run(dataset, options["system"], golds.find_gold(dataset, options["gold"]))


def _sidecars(dataset: Dataset, options: dict[str, Any]) -> Iterable[bytes]:
    if "system" in options:
        return exported_sidecars(_run_of(dataset, options))
    return corrections.exported_sidecars(dataset)


def _lines(kind: str, dataset: Dataset, options: dict[str, Any]) -> Iterable[str]:
    if kind == "items":
        return json_lines(exported_items(dataset))
    if kind == "tags":
        return json_lines(corrections.exported_tags(dataset))
    if kind == "run":
        run = _run_of(dataset, options)
        return (
            exported_csv(run) if options["format"] == "csv" else json_lines(exported_outputs(run))
        )
    if kind == "scores":
        run = _run_of(dataset, options)
        scope = require_scope(run, Choices.among(options))
        scored = scope, scope.series_of(run)
        return item_csv(*scored) if options["format"] == "csv" else json_lines(item_rows(*scored))
    if kind == "gold":
        return golds.tag_file(golds.require_gold(dataset, options["gold"]), options["format"])
    campaigns = dataset.campaigns.all()
    if name := options["campaign"]:
        if not campaigns.filter(name=name).exists():
            raise names.not_found(f"campaign on {dataset}", name, map(str, campaigns))
        if kind in STUDY_FILES:
            return csv_lines(STUDY_FILES[kind][1](campaigns.get(name=name)))
        return exports.tag_file(campaigns.filter(name=name), options["format"])
    return exports.tag_file(campaigns.filter(kind_name="tagging"), options["format"])

"""The base class of the commands that fill a dataset, `import` and `crawl`."""

from argparse import ArgumentParser

from common.commands import (
    PicturableCommand,
    add_contact_option,
    add_encoding_option,
    add_format_option,
    add_language_option,
)
from corpus.datasets import surveys
from corpus.models import Import
from jobs.foreground import complete
from jobs.models import Job
from picturable.formats.datasets.entries import PAPER
from picturable.formats.pages.items import PAPER_WORDS, SIZE_RULE


class IngestCommand(PicturableCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dataset", required=True, help="made if it does not exist")
        parser.add_argument(
            "--filter",
            choices=[PAPER],
            default="",
            help=f"exactly one picture {SIZE_RULE}, and more than {PAPER_WORDS} words",
        )
        parser.add_argument(
            "--all-pictures",
            action="store_true",
            help="an item for each picture of a page's article",
        )
        add_contact_option(parser)
        add_language_option(parser, "of the items that state none (default: detected for each)")
        add_encoding_option(parser)
        add_format_option(parser, "table", "json")

    def complete(self, job: Job, output_format: str) -> None:
        complete(job)
        batch = Import.of_job(job)
        counts = surveys.near_duplicate_counts(batch.dataset)
        if counts["items"]:
            self.stderr.write(f"{counts['items']:,} pictures are near-duplicates of others.", str)
        if counts["across_splits"]:
            self.stderr.write(
                f"WARNING: {counts['across_splits']:,} of them are both in train and outside it, "
                "which flatters systems that learn. Exclude them in the gallery, or split again."
            )
        if batch.repeated:
            self.stderr.write(
                f"WARNING: {batch.repeated:,} of the new ids have a picture that the dataset "
                f"already had. If that is a mistake, run: "
                f"picturable dataset undo-import {batch.dataset}"
            )
        for warning in batch.warnings:
            field = batch.warning_fields.get(warning, "")
            self.stderr.write(f"WARNING: {self.with_option(warning, field)}")
        report = batch.report()
        crawl_has_items = "crawl" in batch.options and batch.dataset.items.exists()
        self.write_report(
            report, output_format, must_add=not crawl_has_items or bool(report["rejected"])
        )

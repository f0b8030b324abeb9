from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from common.commands import PicturableCommand, add_format_option, add_language_option
from corpus.models import SyncedFolder
from jobs.runners import Runner
from picturable.errors import Refusal
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.formats.photos.embedding import check_exiftool
from picturable.formats.storable import UNSTORABLE
from tagging.syncing.sync import sync


class Command(PicturableCommand):
    help = "Bring a dataset up to date with a folder of photographs, and write its tags there."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--dataset", required=True, help="made if it does not exist")
        target = parser.add_mutually_exclusive_group()
        target.add_argument("--write", action="store_true", help="write the tags to XMP sidecars")
        target.add_argument("--embed", action="store_true", help="write the tags into the pictures")
        parser.add_argument("--dry-run", action="store_true", help="only say what would change")
        add_language_option(parser, "of new texts (default: as last time, or detected for each)")
        parser.add_argument("--encoding", help="of the texts (default: as last time, or UTF-8)")
        add_format_option(parser, "text", "json")

    def handle(self, *args: Any, folder: Path, dataset: str, **options: Any) -> None:
        if not folder.is_dir():
            raise Refusal(f"{folder} is not a folder, so nothing was changed.")
        if UNSTORABLE.search(str(folder.resolve())):
            raise Refusal("The folder's path is not UTF-8. Rename it.")
        if options["embed"]:
            check_exiftool()
        tied = SyncedFolder.objects.filter(dataset__name=dataset).first()
        synced = tied or SyncedFolder(encoding=DEFAULT_ENCODING)
        synced.path, writes = str(folder.resolve()), options["write"] or options["embed"]
        synced.encoding = options["encoding"] or synced.encoding
        synced.language = options["language"] or synced.language
        synced.embeds = options["embed"] if writes else synced.embeds
        report = sync(
            synced,
            dataset,
            Runner(),
            writes=writes,
            is_dry_run=options["dry_run"],
            say=lambda note: self.stderr.write(note, str),
        )
        for row in report.passed_over:
            reason = self.with_option(row.reason, row.field)
            self.stderr.write(f"Passed over {row.where}: {reason}", str)
        if options["format"] == "json":
            self.write_json(report.counts)
        else:
            self.stdout.write(report.summary())
        if options["dry_run"]:
            most = " The count of written pictures is the most that it could be." if writes else ""
            self.stderr.write(f"This was a dry run, so nothing was changed.{most}", str)
        if report.failures:
            raise Refusal("\n".join(report.failures))

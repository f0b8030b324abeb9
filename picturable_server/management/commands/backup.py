from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template.defaultfilters import filesizeformat

from common.commands import PicturableCommand
from picturable.errors import Refusal
from picturable_server.backups.writing import back_up


class Command(PicturableCommand):
    help = "Write the whole installation to one file. People can go on working meanwhile."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a zip, replaced once whole")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        lost = back_up(file)
        self.stdout.write(f"Wrote {file} ({filesizeformat(file.stat().st_size)}).")
        if lost:
            raise Refusal(f"It lacks {lost:,} of the pictures, which {settings.STORAGE} has lost.")

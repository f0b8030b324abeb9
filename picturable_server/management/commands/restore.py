from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from typing import Any

from common.commands import PicturableCommand
from picturable_server.backups.restoring import restore


class Command(PicturableCommand):
    help = "Fill an empty installation from a backup, on either database and either storage."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="from picturable backup")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        taken_at = datetime.fromisoformat(restore(file))
        self.stdout.write(f"Restored the installation as it was at {taken_at:%Y-%m-%d %H:%M %Z}.")

import json
import os
import shutil
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone
from tqdm import tqdm

from common import locks, storage
from common.commands import migrate_if_needed
from common.errors import Refusal
from common.text import created
from picturable.backups import (
    FILES,
    FORMAT,
    MANIFEST,
    SECRET_KEY,
    is_worth_keeping,
    table_file,
    tables,
)


def back_up(path: Path) -> None:
    """Rows come from one moment. Files are stored before their rows, so they are copied after."""
    # Otherwise it migrates nothing, so that it can run between an install and an upgrade.
    if not tables.applied_migrations():
        migrate_if_needed()
    migrations = tables.applied_migrations()
    if tables.unknown_among(migrations):
        raise Refusal("A later release has migrated this database. Back it up with that release.")
    models = tables.tables_under(migrations)
    with locks.stored_files(), created(path) as file:
        os.fchmod(file.fileno(), 0o600)
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            with tables.snapshot():
                taken_at = timezone.now()
                for model in tqdm(models, "Tables", unit=""):
                    name = table_file(model._meta.db_table)
                    with archive.open(name, "w", force_zip64=True) as entry:
                        entry.writelines(tables.dumped(model))
            _add_files(archive)
            if not os.environ.get("PICTURABLE_SECRET_KEY"):
                archive.writestr(SECRET_KEY, settings.SECRET_KEY)
            manifest = {
                "format": FORMAT,
                "release": version("picturable"),
                "taken_at": taken_at.isoformat(),
                "migrations": migrations,
                # Last, as files that came after the snapshot are named by ids too.
                "last_ids": tables.last_ids(models),
            }
            archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        file.flush()
        os.fsync(file.fileno())


def _add_files(archive: ZipFile) -> None:
    names = list(filter(is_worth_keeping, storage.names_under()))
    for name in tqdm(names, "Files", unit=""):
        # Only an upload that was refused, or never imported, is deleted during a backup.
        with (
            suppress(*[FileNotFoundError] * name.startswith("uploads/")),
            default_storage.open(name) as stored,
            # A plain ZipInfo is not compressed, which would gain nothing on pictures.
            archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as entry,
        ):
            shutil.copyfileobj(stored, entry)

import json
import os
import shutil
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone
from tqdm import tqdm

from common import locks, storage
from picturable.errors import Refusal
from picturable.files import PRIVATE, atomic_write
from picturable_server.backups import (
    FILES,
    FORMAT_VERSION,
    MANIFEST,
    SECRET_KEY,
    is_worth_keeping,
    table_file,
    tables,
)


def back_up(path: Path) -> int:
    """Writes a backup, and returns how many pictures are missing from the storage.

    A few missing pictures do not stop the rest from being backed up. The rows come from one
    snapshot. A file is always stored before its row, so the files are copied after the snapshot.
    """
    # A backup applies no migrations, so that it can be taken after a new release is installed and
    # before the database is upgraded.
    migrations = tables.applied_migrations()
    if tables.unknown_among(migrations):
        raise Refusal("A later release has migrated this database. Back it up with that release.")
    models = tables.tables_under(migrations)
    # In a shell that lacks the server's environment, an empty backup would otherwise replace the
    # last good one.
    if tables.are_empty(models):
        raise Refusal(
            f"There is nothing to back up. Check DATABASE_URL and the home, {settings.HOME}."
        )
    with locks.stored_files(), atomic_write(path, PRIVATE) as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            with tables.snapshot():
                taken_at, pictures = timezone.now(), tables.picture_digests()
                for model in tqdm(models, "Tables", unit=""):
                    name = table_file(model._meta.db_table)
                    with archive.open(name, "w", force_zip64=True) as entry:
                        entry.writelines(tables.dumped(model))
            names = list(filter(is_worth_keeping, storage.names_under()))
            lost = pictures - {Path(name).name.partition(".original.")[0] for name in names}
            if pictures and lost == pictures:
                raise Refusal(f"No picture is in {settings.STORAGE}. Check PICTURABLE_STORAGE.")
            _add_files(archive, names)
            if not os.environ.get("PICTURABLE_SECRET_KEY"):
                archive.writestr(SECRET_KEY, settings.SECRET_KEY)
            manifest = {
                "format": FORMAT_VERSION,
                "release": version("picturable"),
                "taken_at": taken_at.isoformat(),
                "migrations": migrations,
                # The ids are read last, because files stored after the snapshot are named by ids
                # too.
                "last_ids": tables.last_ids(models),
            }
            archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        file.flush()
        os.fsync(file.fileno())
    return len(lost)


def _add_files(archive: ZipFile, names: list[str]) -> None:
    for name in tqdm(names, "Files", unit=""):
        try:
            with (
                default_storage.open(name) as stored,
                # A plain ZipInfo turns compression off, as it would gain nothing on pictures.
                archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as entry,
            ):
                shutil.copyfileobj(stored, entry)
        except FileNotFoundError:
            # Only an upload that was refused, or never imported, may be deleted during a backup.
            if not name.startswith("uploads/"):
                raise

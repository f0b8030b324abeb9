import json
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import SuspiciousOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from tqdm import tqdm

from common import locks, storage
from common.commands import MIGRATIONS_LOCK, migrate_if_needed
from picturable.errors import Refusal
from picturable.files import open_file
from picturable.home import SECRET_KEY_FILE
from picturable_server.backups import (
    FILES,
    FORMAT_VERSION,
    MANIFEST,
    SECRET_KEY,
    is_worth_keeping,
    table_file,
    tables,
)

_DAMAGED_BACKUP_ERRORS = (
    BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    IntegrityError,
    SuspiciousOperation,
    ValidationError,
)


def restore(path: Path) -> str:
    """Restores a backup into an empty installation, and returns the time at which it was taken.

    The rows are inserted last and in one transaction, so a restore that fails can be run again.
    """
    with open_file(path) as file, locks.exclusive(MIGRATIONS_LOCK):
        try:
            archive = ZipFile(file)
            members = _members_of(archive)
            manifest = json.loads(archive.read(members[MANIFEST]))
        except _DAMAGED_BACKUP_ERRORS:
            raise Refusal(f"{path} is not a backup of Picturable, or is cut short.") from None
        try:
            _restore(archive, members, manifest)
        except _DAMAGED_BACKUP_ERRORS as error:
            raise Refusal(f"{path} is damaged, and no row was restored: {error}") from None
    migrate_if_needed()
    return str(manifest["taken_at"])


def _members_of(archive: ZipFile) -> dict[str, str]:
    """Maps each file's name in the backup to its name in this zip.

    The names differ if someone unpacked the backup and zipped it again inside a folder.
    """
    files = [name for name in archive.namelist() if not name.endswith("/")]
    prefix = min((name for name in files if name.endswith(MANIFEST)), key=len).removesuffix(
        MANIFEST
    )
    return {name.removeprefix(prefix): name for name in files if name.startswith(prefix)}


def _restore(archive: ZipFile, members: dict[str, str], manifest: dict[str, Any]) -> None:
    migrations = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] > FORMAT_VERSION or tables.unknown_among(migrations):
        raise Refusal("The backup is from a later release. Upgrade Picturable first.")
    _check_empty(set(members))
    _migrate_to(migrations)
    for name in tqdm([name for name in members if name.startswith(FILES)], "Files", unit=""):
        with archive.open(members[name]) as entry:
            default_storage.save(name.removeprefix(FILES), File(entry))
    if SECRET_KEY in members:
        # Restoring the key keeps people signed in. Crowd participants have no password with which
        # to sign in again.
        (settings.HOME / SECRET_KEY_FILE).write_bytes(archive.read(members[SECRET_KEY]))
    # Foreign keys are checked at the commit, so the tables' order does not matter.
    with transaction.atomic():
        for model in tqdm(tables.tables_under(migrations), "Tables", unit=""):
            with archive.open(members[table_file(model._meta.db_table)]) as entry:
                tables.load(model, entry)
        for table, last in manifest["last_ids"].items():
            tables.set_last_id(table, last)


def _check_empty(in_backup: set[str]) -> None:
    """Refuses an installation that already holds rows, or files that are not in the backup.

    The backup's own files are allowed, so that the database alone can be moved.
    """
    applied = tables.applied_migrations()
    if tables.unknown_among(applied) or not tables.are_empty(tables.tables_under(applied)):
        raise Refusal(
            "This installation already holds data, and a restore never overwrites any. "
            "Restore into a new PICTURABLE_HOME or, on PostgreSQL, an empty database."
        )
    for name in storage.names_under():
        # Stored files are named by id, so another installation's model or knowledge could be
        # mistaken for this installation's.
        if is_worth_keeping(name) and FILES + name not in in_backup:
            raise Refusal(
                f"{settings.STORAGE} holds {name}, which is not from this backup. "
                "Restore into an empty one."
            )


def _migrate_to(migrations: list[tables.Migration]) -> None:
    """Gives the database the schema that it had when the backup was taken.

    After the rows are loaded, the newer migrations upgrade both the schema and the rows.
    """
    applied = tables.applied_migrations()
    if not set(applied) <= set(migrations):
        tables.drop_all(applied)
    executor = MigrationExecutor(connection)
    latest_by_app = dict(sorted(migrations))
    executor.migrate(list(latest_by_app.items()))

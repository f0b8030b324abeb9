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
    FORMAT,
    MANIFEST,
    SECRET_KEY,
    is_worth_keeping,
    table_file,
    tables,
)

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError),
    *(IntegrityError, SuspiciousOperation, ValidationError),
)


def restore(path: Path) -> str:
    """Into an empty installation. Returns when the backup was taken.

    Rows go in last and all at once, so a restore that fails can simply be run again.
    """
    with open_file(path) as file, locks.exclusive(MIGRATIONS_LOCK):
        try:
            archive = ZipFile(file)
            members = _members_of(archive)
            manifest = json.loads(archive.read(members[MANIFEST]))
        except _DAMAGE:
            raise Refusal(f"{path} is not a backup of Picturable, or is cut short.") from None
        try:
            _restore(archive, members, manifest)
        except _DAMAGE as error:
            raise Refusal(f"{path} is damaged, and no row was restored: {error}") from None
    migrate_if_needed()
    return str(manifest["taken_at"])


def _members_of(archive: ZipFile) -> dict[str, str]:
    """By their names in the backup, which someone may have unpacked and zipped again."""
    files = [name for name in archive.namelist() if not name.endswith("/")]
    top = min((name for name in files if name.endswith(MANIFEST)), key=len).removesuffix(MANIFEST)
    return {name.removeprefix(top): name for name in files if name.startswith(top)}


def _restore(archive: ZipFile, members: dict[str, str], manifest: dict[str, Any]) -> None:
    migrations = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] > FORMAT or tables.unknown_among(migrations):
        raise Refusal("The backup is from a later release. Upgrade Picturable first.")
    _check_empty(set(members))
    _shape_database(migrations)
    for name in tqdm([name for name in members if name.startswith(FILES)], "Files", unit=""):
        with archive.open(members[name]) as entry:
            default_storage.save(name.removeprefix(FILES), File(entry))
    if SECRET_KEY in members:
        # With it, people stay signed in. Crowd participants have no other way back.
        (settings.HOME / SECRET_KEY_FILE).write_bytes(archive.read(members[SECRET_KEY]))
    # Foreign keys are checked at the commit, so the tables' order does not matter.
    with transaction.atomic():
        for model in tqdm(tables.tables_under(migrations), "Tables", unit=""):
            with archive.open(members[table_file(model._meta.db_table)]) as entry:
                tables.load(model, entry)
        for table, last in manifest["last_ids"].items():
            tables.set_last_id(table, last)


def _check_empty(in_backup: set[str]) -> None:
    """Files may be there if they are the backup's own, as when only the database moves."""
    applied = tables.applied_migrations()
    if tables.unknown_among(applied) or not tables.are_empty(tables.tables_under(applied)):
        raise Refusal(
            "This installation already holds data, and a restore never overwrites any. "
            "Restore into a new PICTURABLE_HOME or, on PostgreSQL, an empty database."
        )
    for name in storage.names_under():
        # Another installation's model or knowledge could pass for this one's, by its id.
        if is_worth_keeping(name) and FILES + name not in in_backup:
            raise Refusal(
                f"{settings.STORAGE} holds {name}, which is not from this backup. "
                "Restore into an empty one."
            )


def _shape_database(migrations: list[tables.Migration]) -> None:
    """As it was when the backup was taken. Today's migrations then upgrade it, rows and all."""
    applied = tables.applied_migrations()
    if not set(applied) <= set(migrations):
        tables.drop_all(applied)
    executor = MigrationExecutor(connection)
    executor.migrate(list(dict(sorted(migrations)).items()))

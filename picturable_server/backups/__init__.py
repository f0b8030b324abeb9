"""A backup is a whole installation in one zip, which restores to any database and storage.

The zip holds `tables/TABLE.jsonl`, `files/…`, a manifest, and the secret key unless the key comes
from the environment. The manifest lists the migrations that had been applied, so that any later
release can read the tables.
"""

from picturable.systems.store import RANKINGS

FORMAT_VERSION = 1
MANIFEST = "picturable.json"
SECRET_KEY = "secret_key"
FILES = "files/"


def is_worth_keeping(stored_name: str) -> bool:
    """Whether a stored file belongs in a backup.

    Rankings are left out, because they are only a cache and consist of a great many small files.
    """
    return f"/{RANKINGS}/" not in stored_name


def table_file(table: str) -> str:
    return f"tables/{table}.jsonl"

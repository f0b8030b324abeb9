"""A whole installation in one zip, which restores to either database and either kind of storage.

It holds `tables/TABLE.jsonl`, `files/…`, the secret key unless that comes from the environment, and
a manifest. The manifest names the migrations that shaped the tables, so any later release reads it.
"""

from picturable.systems.store import RANKINGS

FORMAT = 1
MANIFEST = "picturable.json"
SECRET_KEY = "secret_key"
FILES = "files/"


def is_worth_keeping(stored_name: str) -> bool:
    """Rankings are only a cache, and a great many small files."""
    return f"/{RANKINGS}/" not in stored_name


def table_file(table: str) -> str:
    return f"tables/{table}.jsonl"

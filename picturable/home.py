"""The folder that holds an installation's database, pictures and secret key."""

import os
import secrets
from pathlib import Path

from platformdirs import user_data_dir

SECRET_KEY_FILE = "secret_key"


def chosen_home() -> Path:
    path = os.environ.get("PICTURABLE_HOME") or user_data_dir("picturable")
    return Path(path).expanduser().resolve()


def prepared_home() -> tuple[Path, str]:
    """Creates the home folder and its secret key if they are missing, and returns both."""
    # Importing filelock at the top would slow down `picturable --help`.
    from filelock import FileLock

    home = chosen_home()
    key = home / SECRET_KEY_FILE
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{key}.lock"):
        key.touch(mode=0o600)
        if not key.read_text():
            key.write_text(secrets.token_urlsafe(50))
        return home, key.read_text()

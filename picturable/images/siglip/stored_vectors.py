"""Vectors that have been computed, kept on disk for all of a user's processes."""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from picturable.errors import NoModel
from picturable.files import cache_folder

LOCK_SECONDS = 60


def stored_vector(
    encoder: str, content: bytes, compute: Callable[[], NDArray[np.float32]]
) -> NDArray[np.float32]:
    """`encoder` names all but the content that the vector depends on."""
    digest = hashlib.sha256(encoder.encode() + b"\0" + content).digest()
    path = cache_folder("vectors") / "vectors.sqlite3"
    try:
        with closing(sqlite3.connect(path, LOCK_SECONDS, isolation_level=None)) as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB)"
            )
            if row := database.execute(
                "SELECT vector FROM vectors WHERE digest = ?", [digest]
            ).fetchone():
                return np.frombuffer(row[0], np.float32)
            vector = compute()
            database.execute(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?)", [digest, vector.tobytes()]
            )
    except sqlite3.Error as error:
        raise NoModel(f"{path} cannot be used ({error}). It is safe to delete.") from None
    return vector

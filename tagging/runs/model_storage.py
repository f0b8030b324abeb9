"""The storage of a dataset's trained models, which all workers share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction

from common import locks, storage
from corpus.models import Dataset
from picturable.systems.store import SECONDS, Store


def stored_name(dataset: Dataset, part: str = "") -> str:
    return f"models/{dataset.pk}/{part}".rstrip("/")


def models_folder(dataset: Dataset, part: str = "") -> Path:
    return storage.local_path(stored_name(dataset, part), dataset.created_at.timestamp())


def delete_models(instance: Dataset, **signal: Any) -> None:
    transaction.on_commit(partial(storage.delete_folder, stored_name(instance)))


class DatasetStore(Store):
    """A dataset's model store. With a bucket, the local folder is this host's cache of it."""

    def __init__(self, dataset: Dataset, part: str = "") -> None:
        """A `part` is a folder of its own inside the store, which can be deleted alone."""
        super().__init__(models_folder(dataset, part))
        self.stored_name = stored_name(dataset, part)

    def stored_model(self, name: str) -> Path | None:
        is_stored = default_storage.exists(f"{self.stored_name}/{name}/{SECONDS}")
        return self.model(name, lambda folder: None) if is_stored else None

    def _fill(self, name: str, draft: Path, build: Callable[[Path], object]) -> None:
        if not storage.is_remote():
            super()._fill(name, draft, build)
            return
        stored = f"{self.stored_name}/{name}"
        with locks.exclusive(stored):
            if default_storage.exists(f"{stored}/{SECONDS}"):
                storage.download(stored, draft)
            else:
                super()._fill(name, draft, build)
                # A bucket has no atomic rename, so this file is uploaded last and marks the folder
                # as complete.
                storage.upload(draft, stored, last=SECONDS)

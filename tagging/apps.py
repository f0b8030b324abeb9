from functools import partial
from typing import Any

from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import pre_delete


class TaggingConfig(AppConfig):
    name = "tagging"

    def ready(self) -> None:
        pre_delete.connect(_delete_models, sender="corpus.Dataset")


def _delete_models(instance: Any, **kwargs: Any) -> None:
    from common.storage import delete_folder
    from tagging.stored_models import stored_name

    transaction.on_commit(partial(delete_folder, stored_name(instance)))
